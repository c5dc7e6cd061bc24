import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { countTokens as cl100k } from "gpt-tokenizer/encoding/cl100k_base";
import { countTokens as o200k } from "gpt-tokenizer/encoding/o200k_base";
import { expect, it } from "vitest";
import { sizeOf } from "./tokens.ts";

const noise = createHash("shake256", { outputLength: 3000 }).update("seed").digest();
const drawn = (...sets: string[]) =>
  Array.from(noise, (byte, index) => {
    const set = [...sets[index % sets.length]];
    return set[byte % set.length];
  }).join("");
const CONSONANTS = "bcdfghjklmnpqrstvwxyz";

const ordinary = {
  prose: readFileSync("LICENSE", "utf8"),
  code: readFileSync("src/agents/agent.ts", "utf8"),
  json: readFileSync("package-lock.json", "utf8").slice(0, 20_000),
  russian: "Проверьте, что все тесты проходят, прежде чем отправлять изменения. ",
  chinese: "提交更改之前，请确认所有测试都已通过。",
};

it.each(
  Object.entries({
    ...ordinary,
    base64: noise.toString("base64"),
    hex: noise.toString("hex"),
    letters: drawn(`${CONSONANTS}aeiou   `),
    vowels: drawn("aeiou"),
    syllables: drawn(CONSONANTS, "aeiou", CONSONANTS, "aeiou", " "),
    initials: drawn(CONSONANTS, CONSONANTS, " "),
    spaces: drawn(" \t\n"),
    scripts: drawn("ကခဂሀለᚠᚢ𐌰𐌱🧬🪢 "),
  }),
)("bounds the tokens of %s", (_, text) => {
  expect(sizeOf(text).most).toBeGreaterThanOrEqual(Math.max(o200k(text), cl100k(text)));
});

it.each(Object.entries(ordinary))("comes within two fifths of the tokens of %s", (_, text) => {
  expect(Math.abs(sizeOf(text).likely / o200k(text) - 1)).toBeLessThan(0.4);
});
