import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { MiddlewareHandler } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { secureHeaders } from "hono/secure-headers";
import type { Workspace } from "../../config/workspace.ts";

/** Any port, since an SSH tunnel may change it. Any other name is a site that has pointed its DNS at this machine. */
const LOOPBACK = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

export function newToken(): string {
  return randomBytes(24).toString("base64url");
}

/** A scraper's token lasts across restarts, so it opens `/metrics` and nothing else. */
export function scraperToken(workspace: Workspace): string {
  const file = join(workspace.machineDir, "metrics-token");
  if (!existsSync(file)) writeFileSync(file, newToken(), { mode: 0o600 });
  return readFileSync(file, "utf8").trim();
}

export const sameSiteOnly: MiddlewareHandler = async (context, next) => {
  const { host = "", origin = `http://${host}` } = context.req.header();
  if (!LOOPBACK.test(host) || origin !== `http://${host}`)
    return context.json({ error: "The dashboard answers only its own page, at 127.0.0.1 or localhost." }, 403);
  context.header("cache-control", "no-store");
  return next();
};

export const pageHeaders = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
  referrerPolicy: "no-referrer",
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    // The browser then refuses to parse any string as HTML.
    requireTrustedTypesFor: ["'script'"],
  },
});

export function requireToken(...token: string[]): MiddlewareHandler {
  const refusal = { message: { error: "This needs the link's token. Get a link with: tightship dashboard" } };
  return bearerAuth({
    token,
    noAuthenticationHeader: refusal,
    invalidAuthenticationHeader: refusal,
    invalidToken: refusal,
  });
}
