import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";

/** Starts the `chromium` on PATH, which calls nobody in the background. */
export async function openBrowser(...flags) {
  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      ...flags,
    ],
  });
  onTestFinished(() => browser.close());
  return browser;
}

/** A page whose test fails if it logs an error or asks another site for anything. */
export async function openPage(url, { browser, ...options } = {}) {
  const page = await (browser ?? (await openBrowser())).newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const problems = [];
  const requests = [];
  page.setDefaultTimeout(60_000);
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => {
    requests.push(request);
    if (new URL(request.url()).origin !== new URL(url).origin) problems.push(`Asked for ${request.url()}`);
  });
  onTestFinished(async () => {
    const seen = [...problems];
    await page.close();
    expect(seen).toEqual([]);
  });
  await page.goto(url);
  return { page, problems, requests };
}
