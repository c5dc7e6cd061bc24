import assert from "node:assert/strict";
import test from "node:test";
import { receipt, split } from "./split.mjs";

test("splits by weight", () => assert.deepEqual(split(900, [1, 2]), [300, 600]));
test("prints each share", () => assert.deepEqual(receipt(210, { a: 1, b: 1 }), ["a: $1.05", "b: $1.05"]));
