import { expect, test } from "vitest";
import { splitLines } from "./lines.ts";

function linesOf(chunks) {
  const lines = [];
  const splitter = splitLines((line) => lines.push(line));
  for (const chunk of chunks) splitter.add(Buffer.from(chunk));
  splitter.end();
  return lines;
}

test("joins a character that is split across chunks", () => {
  expect(linesOf([[0xc3], [0xa9, 13], [10]])).toEqual(["é"]);
});

test("skips a line past the limit, and reads on", () => {
  const endless = Array(33).fill(Buffer.alloc(1024 * 1024, "x"));
  expect(linesOf(["before\n", ...endless, "\nafter"])).toEqual(["before", "after"]);
});
