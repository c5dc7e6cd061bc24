import type { Block } from "./protocol.ts";

/** What the agent CLIs add in the user's name in the middle of a step. */
const REMINDER =
  /^\s*(<(system-reminder|environment_context|turn_aborted)>.*<\/\2>|\[System: .*\]|System: Potential loop detected.*)\s*$/s;

/** Model turns since the last text of the user's own. */
export function turnOf(blocks: Block[]): number {
  const start = blocks.findLastIndex(
    ({ role, kind, text }) => role === "user" && kind === "text" && !REMINDER.test(text),
  );
  return blocks.filter(({ role }, index) => index > start && role === "model" && blocks[index - 1]?.role !== "model")
    .length;
}

export function lastResultsOf(blocks: Block[]): string[] {
  return blocks
    .slice(blocks.findLastIndex(({ role }) => role === "model") + 1)
    .filter(({ kind }) => kind === "result")
    .map(({ text }) => text);
}
