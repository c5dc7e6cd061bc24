import assert from "node:assert/strict";
import test from "node:test";
import { createCache } from "./cache.mjs";

/** A full cache, with `a` written at 0 ms and `b` at 50. */
function full() {
  const clock = { ms: 0 };
  const cache = createCache({ capacity: 2, ttlMs: 100, now: () => clock.ms });
  cache.set("a", 0);
  clock.ms = 50;
  cache.set("b", 1);
  return { cache, clock };
}

test("a read saves an entry from eviction", () => {
  const { cache } = full();
  cache.get("a");
  cache.set("c", 2);
  assert.deepEqual(
    ["a", "b", "c"].map((key) => cache.get(key)),
    [0, undefined, 2],
  );
});

test("replacing evicts nothing, and renews", () => {
  const { cache, clock } = full();
  clock.ms = 90;
  cache.set("b", 5);
  assert.equal(cache.get("a"), 0);
  clock.ms = 180;
  assert.equal(cache.get("b"), 5);
});

test("an entry expires at its time, read or not", () => {
  const { cache, clock } = full();
  cache.get("a");
  clock.ms = 100;
  assert.deepEqual([cache.size(), cache.get("a")], [1, undefined]);
});

test("an expired entry goes before a live one", () => {
  const { cache, clock } = full();
  cache.get("a");
  clock.ms = 120;
  cache.set("c", 2);
  assert.equal(cache.get("b"), 1);
});
