import assert from "node:assert/strict";
import test from "node:test";
import { createCache } from "./cache.mjs";

test("holds no more than its capacity", () => {
  const cache = createCache({ capacity: 2 });
  for (const key of ["a", "b", "c"]) cache.set(key, key.toUpperCase());
  assert.deepEqual([cache.size(), cache.get("a"), cache.get("c")], [2, undefined, "C"]);
});
