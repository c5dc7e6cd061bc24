import { readFileSync } from "node:fs";

export interface RecordedCall {
  tool: string;
  file: string;
  argumentTokens: number;
  /** Zero for a call that was interrupted. */
  resultTokens: number;
}

interface RecordedTurn {
  second: number;
  /** What the model said, and what the user said before its next call. Neither is ever masked. */
  textTokens: number;
  calls: RecordedCall[];
}

/** The path is relative to the repository's root, where benchmarks are run. */
export function readShape(): { openingTokens: number; turns: RecordedTurn[] } {
  const turns: RecordedTurn[] = [];
  let openingTokens = 0;
  let answered = 0;
  for (const row of readFileSync("bench/data/agent-run-shape.csv", "utf8").trim().split(/\r?\n/).slice(1)) {
    const [second, kind, tool = "", file = "", size] = row.split(",");
    const tokens = Number(size);
    const turn = turns.at(-1);
    if (kind === "model") {
      turns.push({ second: Number(second), textTokens: tokens, calls: [] });
      answered = 0;
    } else if (!turn) {
      openingTokens += tokens;
    } else if (kind === "user") {
      turn.textTokens += tokens;
    } else if (kind === "call") {
      turn.calls.push({ tool, file, argumentTokens: tokens, resultTokens: 0 });
    } else {
      const call = turn.calls[answered++];
      if (call?.tool !== tool) throw new Error(`This result answers no call: ${row}`);
      call.resultTokens = tokens;
    }
  }
  return { openingTokens, turns };
}

/** Each is one o200k token, after any other. */
const WORDS = " the if for let new const of value name in type case line text to else this is path file".split(/(?= )/);

/** Makes texts of an exact size, no two alike, and the same on every run. */
export function createFiller(): (tokens: number) => string {
  let seed = 1;
  const word = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return WORDS[seed % WORDS.length];
  };
  return (tokens) => Array.from({ length: Math.max(0, Math.round(tokens)) }, word).join("");
}
