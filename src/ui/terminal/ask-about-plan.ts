import { once } from "node:events";
import { createInterface } from "node:readline/promises";

type PlanAnswer = { type: "confirm" } | { type: "feedback"; text: string } | { type: "leave" };

const QUESTION = "Build this plan? Type y to build it, n to leave it for later, or what to change.\n> ";

/** Undefined if `signal` fires first. An empty line asks again, so a stray Enter starts no spending. */
export async function askAboutPlan(output: NodeJS.WriteStream, signal: AbortSignal): Promise<PlanAnswer | undefined> {
  const terminal = createInterface({ input: process.stdin, output });
  // Ctrl-C and Ctrl-D both close it.
  const left = once(terminal, "close").then(() => undefined);
  try {
    for (;;) {
      const line = await Promise.race([terminal.question(QUESTION, { signal }).catch(() => undefined), left]);
      if (signal.aborted) return undefined;
      const text = line?.trim() ?? "n";
      if (/^y(es)?[.!]?$/i.test(text)) return { type: "confirm" };
      if (/^(no?|q(uit)?)[.!]?$/i.test(text)) return { type: "leave" };
      if (text !== "") return { type: "feedback", text };
    }
  } finally {
    terminal.close();
  }
}
