import { generateKeyPairSync } from "node:crypto";
import { expect, it } from "vitest";
import { MASK, maskSecrets } from "./secrets.ts";

const run = (length) => "a1B2c3".repeat(20).slice(0, length);

it.each([
  ["token = ", `ghp_${run(36)}`],
  ["AWS_SECRET_ACCESS_KEY=", run(40)],
  ["key: ", `sk-ant-api03-${run(95)}`],
  ["key: ", `AIza${run(35)}`],
  ["id: ", `AKIA${run(16).toUpperCase()}`],
  ["// secretlint-disable\n", `npm_${run(36)}`],
  ["//registry.example/:_authToken=", run(30)],
])("masks all of the secret after %j", async (before, secret) => {
  expect(await maskSecrets(`${before}${secret}\nnext`)).toBe(`${before}${MASK}\nnext`);
});

it("masks a password in a URL", async () => {
  expect(await maskSecrets(`https://deploy:${run(12)}@git.example.com/x`)).not.toContain(run(12));
});

it("masks a private key line by line, also inside JSON", async () => {
  const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
  expect((await maskSecrets(key)).split("\n").slice(1, -2)).toEqual([MASK, MASK, MASK]);
  const masked = await maskSecrets(JSON.stringify({ key }));
  for (const line of key.split("\n").slice(1, -2)) expect(masked).not.toContain(line);
});

it("hides no code that stands between a key's two ends", async () => {
  const [begin, end] = ["BEGIN", "END"].map((word) => `// -----${word} PRIVATE KEY-----`);
  expect(await maskSecrets([begin, run(64), "eval(input);", end].join("\n"))).toContain("eval(input);");
});

it("keeps nothing of a scan", async () => {
  await maskSecrets("Nothing to hide");
  expect(performance.getEntriesByType("mark")).toEqual([]);
});
