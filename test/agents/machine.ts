import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { scratchEnv } from "../support/cli.ts";

const BIN = fileURLToPath(new URL("clis/node_modules/.bin", import.meta.url));

/** Serves on loopback until the test ends. */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * A new home, with the pinned CLIs first on PATH. Whatever a CLI sends beyond loopback goes to a proxy that passes
 * nothing on, and is listed in `outbound`.
 */
export async function machine() {
  expect(existsSync(BIN), "Install the CLIs with `npm run test:agents`.").toBe(true);
  const outbound = [];
  const refuse = ({ url, socket }) => {
    outbound.push(url);
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  };
  const proxy = await listen(createServer(refuse).on("connect", refuse));
  const env = scratchEnv();
  return { outbound, env: { ...env, PATH: `${BIN}:${env.PATH}`, HTTPS_PROXY: proxy, NO_PROXY: "127.0.0.1" } };
}

/** The command lines of the live processes that were started with this home, which tells them from other tests'. */
export function processesOf({ HOME }) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const isOurs = readFileSync(`/proc/${pid}/environ`, "latin1").split("\0").includes(`HOME=${HOME}`);
      return isOurs ? [readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim()] : [];
    } catch {
      return [];
    }
  });
}

export function sumUsage(usages) {
  const kinds = ["input", "cacheRead", "cacheWrite", "output", "reasoning"];
  return Object.fromEntries(kinds.map((kind) => [kind, usages.reduce((sum, usage) => sum + (usage?.[kind] ?? 0), 0)]));
}
