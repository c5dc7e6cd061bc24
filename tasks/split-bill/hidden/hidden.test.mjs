import assert from "node:assert/strict";
import test from "node:test";
import { formatCents } from "./money.mjs";
import { receipt, split } from "./split.mjs";

test("a tie goes to the earlier share", () => assert.deepEqual(split(101, [1, 1, 1]), [34, 34, 33]));
test("the largest remainder wins", () => assert.deepEqual(split(10, [4, 2, 1]), [6, 3, 1]));
test("a later share can win", () => assert.deepEqual(split(100, [1, 2]), [33, 67]));
test("equal remainders of unequal weights", () => assert.deepEqual(split(2, [4, 1, 1]), [2, 0, 0]));
test("a refund", () => assert.deepEqual(split(-100, [0, 1, 1, 1]), [0, -34, -33, -33]));
test("the sign", () => assert.deepEqual([-5, -1234, 0].map(formatCents), ["-$0.05", "-$12.34", "$0.00"]));
test("a refund's receipt", () => assert.deepEqual(receipt(-3, { a: 1, b: 1 }), ["a: -$0.02", "b: -$0.01"]));
