import { spawnSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { tempDir, writeFiles } from "../../test/support/git.ts";
import { anchor } from "./anchor.ts";
import { parseDiff } from "./parse-diff.ts";

const [file] = parseDiff(`--- a/x.js
+++ b/x.js
@@ -10,4 +10,8 @@
 start();
-checkOwner(user);
+if (a)   retry(request);
+  return null;
+if (b)
+  return null;
+-x;
 finish();
 start();
`);

it.each([
  ["if (a) retry(request);", { line: 11 }],
  ["+if (a) retry(request);", { line: 11 }],
  ["`retry(request)`", { line: 11 }],
  ["finish();", { line: 16 }],
  ["-x;", { line: 15 }],
  ["checkOwner(user);", { oldLine: 11 }],
  ["return null;\nif (b)", { line: 12 }],
  ["return null;", {}],
  ["start();", {}],
  ["(a)", {}],
  ["a line that is not there", {}],
  ["", {}],
])("anchors %j at %j", (quote, place) => expect(anchor(file, quote)).toEqual(place));

it("anchors a line's text on that line or on none, and always if only one added line has it", async () => {
  const cwd = tempDir();
  const lookalikes = ["", "}", "  }", "return null;", "-- a/x", "++ b/x", "@@ -1 +1 @@", "-x;", "x;", "`x;`", "\\ No"];
  const text = fc.oneof(
    fc.constantFrom(...lookalikes),
    fc.nat(40).map((number) => `call(${number});`),
  );
  const rows = fc.array(fc.record({ text, sign: fc.constantFrom(..."    +-") }), {
    minLength: 1,
    maxLength: 60,
    size: "max",
  });
  const property = fc.property(rows, fc.constantFrom("\n", "\r\n"), fc.nat(3), (all, ending, context) => {
    const [before, after] = ["+", "-"].map((other) => all.flatMap(({ sign, text }) => (sign === other ? [] : text)));
    writeFiles(cwd, { before: before.join(ending), after: after.join(ending) });
    const args = ["diff", "--no-index", `-U${context}`, "before", "after"];
    const { stdout } = spawnSync("git", args, { cwd, env: { PATH: process.env.PATH }, encoding: "utf8" });
    const [file] = parseDiff(stdout);
    const lines = file?.hunks.flatMap((hunk) => hunk.lines).filter(({ text }) => text !== "") ?? [];
    for (const { sign, text, line: number } of lines) {
      const { line, oldLine } = anchor(file, text);
      if (line) expect(after[line - 1].trim()).toBe(text.trim());
      if (oldLine) expect(before[oldLine - 1].trim()).toBe(text.trim());
      if (sign === "+" && lines.filter((other) => other.text.trim() === text.trim()).length === 1)
        expect(line).toBe(number);
    }
    expect(anchor(file, "call(41);")).toEqual({});
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
