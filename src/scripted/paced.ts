import type { Script } from "./script.ts";

/** The same answers, each after a wait. */
export function paced(script: Script, delayMs: number): Script {
  return async (call) => ({ delayMs, ...(await script(call)) });
}
