import assert from "node:assert/strict";
import test from "node:test";
import { parseCsv, parseRecords } from "./csv.mjs";

test("splits fields, empty ones too", () => assert.deepEqual(parseCsv("a,,c,"), [["a", "", "c", ""]]));
test("finds no row in an empty text", () => assert.deepEqual(parseCsv(""), []));
test("names fields by the first row", () => assert.deepEqual(parseRecords("id,name\n1"), [{ id: "1", name: "" }]));
