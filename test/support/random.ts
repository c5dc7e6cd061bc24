import { createHash } from "node:crypto";

/** The same seed always gives the same choices. */
export function randomFrom(seed) {
  let drawn = 0;
  const next = () => createHash("md5").update(`${seed}/${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    next,
    chance: (share) => next() < share,
    int: (min, max) => min + Math.floor(next() * (max - min + 1)),
    pick: (choices) => choices[Math.floor(next() * choices.length)],
  };
}
