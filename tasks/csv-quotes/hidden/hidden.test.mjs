import assert from "node:assert/strict";
import test from "node:test";
import { parseCsv, parseRecords } from "./csv.mjs";

test("quoted fields", () => assert.deepEqual(parseCsv('"a,b","say ""hi""",""'), [["a,b", 'say "hi"', ""]]));
test("a line break in quotes", () => assert.deepEqual(parseCsv('"a\r\nb",c\r\n'), [["a\r\nb", "c"]]));
test("line endings", () => assert.deepEqual(parseCsv("a\r\nb\nc\n"), [["a"], ["b"], ["c"]]));
test("a byte order mark", () => assert.deepEqual(parseRecords('\uFEFF"id"\r\n7\r\n'), [{ id: "7" }]));
test("empty fields", () => assert.deepEqual(parseCsv("a,,c,"), [["a", "", "c", ""]]));
test("an empty text", () => assert.deepEqual(parseCsv(""), []));
test("an open quote", () => assert.throws(() => parseCsv('a,"b""\nc'), SyntaxError));
