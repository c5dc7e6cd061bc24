import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Hono } from "hono";

const ASSETS = {
  "index.html": "text/html",
  "page.js": "text/javascript",
  "base.css": "text/css",
  "parts.css": "text/css",
  "screens.css": "text/css",
  "icon.svg": "image/svg+xml",
};

/** Read once, so that a daemon keeps serving the page that fits it after the package is upgraded. */
export function serveAssets(app: Hono): void {
  const { resolve } = createRequire(import.meta.url);
  for (const [name, type] of Object.entries(ASSETS)) {
    const text = readFileSync(resolve(`#dashboard/${name}`), "utf8");
    app.get(name === "index.html" ? "/" : `/${name}`, (context) =>
      context.body(text, 200, { "content-type": `${type}; charset=utf-8` }),
    );
  }
}
