import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { plainText, replaceOnce, rewrite } from "./text-file.ts";

const bytes = (raw: string) => Buffer.from(raw, "latin1");
const BOM = "\xef\xbb\xbf";

describe("replaceOnce", () => {
  it.each([
    ["CRLF", "a\r\nb\r\nc\r\n", "a\nb", "a\nx\ny", "a\r\nx\r\ny\r\nc\r\n"],
    ["CRLF from the model", "a\nb\n", "a\r\nb", "x\r\nb", "x\nb\n"],
    ["CR", "a\rb\r", "a\nb", "a\nx\nb", "a\rx\rb\r"],
    ["mixed endings, changed", "a\r\nb\nc\r\n", "a\nb\nc", "A\nB\nC", "A\r\nB\nC\r\n"],
    ["mixed endings, moved", "a\r\nb\nc\r\nd\n", "a\nb\nc", "new\na\nc", "new\r\na\r\nc\r\nd\n"],
    ["twin lines", "a\n}\r\nb\n}\nc\n", "a\n}\nb\n}\nc", "A\n};\nb\n}\nC", "A\n};\r\nb\n}\nC\n"],
    ["a BOM", `${BOM}a\nb\n`, "a\n", "", `${BOM}b\n`],
    ["no final newline", "a\r\nb", "b", "b\nc\n", "a\r\nb\r\nc"],
    ["no final newline, though `old` has one", "a\nb", "b\n", "c\n", "a\nc"],
    ["a final newline added on purpose", "a\r\nb", "b", "b\n", "a\r\nb\r\n"],
    ["Latin-1 around it", "caf\xe9 = 1 \xfc\xe9\n\xff\n", "1", "2", "caf\xe9 = 2 \xfc\xe9\n\xff\n"],
    ["Latin-1 inside it", "caf\xe9 = 1\n", "caf\uFFFD = 1", "// é\ncaf\uFFFD = 2", "// \xc3\xa9\ncaf\xe9 = 2\n"],
    ["replacement patterns", "a\n", "a", "$& $1 $$ $`", "$& $1 $$ $`\n"],
  ])("keeps the file's form with %s", (_, file, old, replacement, expected) => {
    expect(replaceOnce(bytes(file), old, replacement).toString("latin1")).toBe(expected);
  });

  it.each([
    ["a\nb\na\n", "a", "x", /more than once \(lines 1 and 3\)/],
    ["aaa\n", "aa", "x", /more than once/],
    ["a\n", "b", "x", /not in the file/],
    ["a\n", "", "x", /is empty/],
    ["\xe9 \xe8\n", "\uFFFD \uFFFD", "\uFFFD", /not UTF-8/],
  ])("refuses %j with old %j", (file, old, replacement, message) => {
    expect(() => replaceOnce(bytes(file), old, replacement)).toThrow(message);
  });

  it("changes the text as asked, and no byte of any other line", async () => {
    const line = fc.tuple(fc.constantFrom("", "a", "}", "\xe9", "\xc3\xa9"), fc.constantFrom("\n", "\r\n"));
    const lines = fc.array(line, { maxLength: 6 }).map((all) => all.flat().join(""));
    const text = fc.string({ unit: fc.constantFrom("a", "}", "é", "\n") });
    await fc.assert(
      fc.property(lines, lines, text, (before, after, replacement) => {
        const file = bytes(`${before}<X>\r\n${after}`);
        const edited = replaceOnce(file, "X", replacement);
        expect(edited).toEqual(
          Buffer.concat([bytes(before), Buffer.from(`<${replacement}>\n`.replaceAll("\n", "\r\n")), bytes(after)]),
        );
        expect(rewrite(file, plainText(file.toString()))).toEqual(file);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe("rewrite", () => {
  it.each([
    [`${BOM}a\r\nb`, "x\ny\nz\n", `${BOM}x\r\ny\r\nz`],
    ["a\nb\r\ncaf\xe9\n", "new\nb\ncaf\uFFFD", "new\nb\r\ncaf\xe9\n"],
    ["a", "a\n", "a\n"],
    ["a\n", "", ""],
    ["", "a\r\nb", "a\r\nb"],
  ])("over %j puts %j in the file's form", (file, content, expected) => {
    expect(rewrite(bytes(file), content).toString("latin1")).toBe(expected);
  });
});
