import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

/** A zombie has ended, and only waits for a parent to notice. */
export function isAlive(pid) {
  const state = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim();
  return state !== "" && !state.startsWith("Z");
}

/** Waits for `find` to return something. The limit only ends a test that would otherwise hang. */
export async function until(find) {
  for (const deadline = Date.now() + 150_000; Date.now() < deadline; await sleep(25)) {
    const found = await find();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${find}`);
}
