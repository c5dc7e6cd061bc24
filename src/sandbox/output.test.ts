import * as fc from "fast-check";
import { expect, test } from "vitest";
import { keepEnds } from "./output.ts";

function textOf(chunks, maxBytes) {
  const output = keepEnds(maxBytes);
  for (const chunk of chunks) output.add(Buffer.from(chunk));
  return output.text();
}

test("keeps everything, or exactly both ends, however the output is chunked", async () => {
  const property = fc.property(fc.array(fc.string()), fc.integer({ min: 1, max: 30 }), (chunks, half) => {
    const all = chunks.join("");
    const omitted = all.length - 2 * half;
    const ends = `${all.slice(0, half)}\n[... ${omitted} bytes omitted ...]\n${all.slice(-half)}`;
    expect(textOf(chunks, 2 * half)).toBe(omitted > 0 ? ends : all);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test("leaves no broken character at a cut, or where the two ends meet", () => {
  expect(textOf(["ééééé"], 6)).toBe("é\n[... 4 bytes omitted ...]\né");
  expect(textOf(["ééé"], 6)).toBe("ééé");
});

test("removes escapes, even across chunks, and keeps tabs", () => {
  expect(textOf(["\x1b[3", "1mred\x1b[0m\t\x1b]0;title\x07ok\x1b\0\x9b\r10%\r\n"], 100)).toBe("red\tok\n10%\n");
});
