import * as fc from "fast-check";
import { expect, test } from "vitest";
import { codeBlock, prose } from "./markup.ts";
import { splitMessage } from "./split.ts";

const SEEDED = { seed: 20_270_102, numRuns: 300 };
const piece = fc.oneof(
  fc.constantFrom(
    "\n",
    "\n\n",
    " ",
    "\n```\n",
    "\n```ts\n",
    "`",
    "``",
    "\\",
    "*",
    "👩‍👩‍👧",
    "한글",
    "@everyone",
    "<@1>",
  ),
  fc.string({ unit: "grapheme", maxLength: 30 }),
  fc.tuple(fc.constantFrom("x", "😀", "\\", "`", "a b\n"), fc.nat(300)).map(([unit, times]) => unit.repeat(times)),
);
const written = fc.array(piece, { maxLength: 40 }).map((pieces) => pieces.join(""));
const shown = fc.oneof(
  written.map(prose),
  written.map((text) => `Output:\n${codeBlock(text, "sh")}\nThat is all.`),
);
const substance = (text) => text.replace(/```(?:ts\n|sh\n)?|\s/g, "");

test("every part is within the limit, has whole fences and whole characters, and nothing is lost or reordered", async () => {
  await fc.assert(
    fc.property(shown, fc.integer({ min: 100, max: 2_000 }), (text, limit) => {
      const parts = splitMessage(text, limit);
      for (const part of parts) {
        expect(part.length).toBeLessThanOrEqual(limit);
        expect(part.split("```").length % 2).toBe(1);
        expect(part.isWellFormed()).toBe(true);
      }
      expect(parts.map(substance).join("")).toBe(substance(text));
    }),
    SEEDED,
  );
});

test("no cut separates a backslash from what it escapes", async () => {
  const plain = written.map((text) => prose(text.replaceAll("`", "_")));
  await fc.assert(
    fc.property(plain, fc.integer({ min: 100, max: 400 }), (text, limit) => {
      for (const part of splitMessage(text, limit)) expect(part.replace(/\\[\s\S]/g, "")).not.toMatch(/[\\*_<>]/);
    }),
    SEEDED,
  );
});

test("a code block goes on in the next part, in its language and with its indentation", () => {
  const [first, second] = splitMessage(`\`\`\`py\n${"    print(1)\n".repeat(12)}\`\`\``, 100);
  expect(first).toMatch(/^```py\n( {4}print\(1\)\n)+```$/);
  expect(second).toMatch(/^```py\n( {4}print\(1\)\n)+```$/);
});

test("a model's text makes no link, heading or mention, and keeps its code", () => {
  expect(prose("# Hi @everyone <@&1> [x](http://e.example)\n`a_b`\n```js\nx * y\n```")).toBe(
    "\\# Hi @\u200beveryone \\<@\u200b\\&1\\> \\[x\\](http://e.example)\n`a_b`\n```js\nx * y\n```",
  );
});
