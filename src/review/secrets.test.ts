import { generateKeyPairSync } from "node:crypto";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { expect, it } from "vitest";
import { findSecrets, MASK, maskSecrets } from "./secrets.ts";

const run = (length) => "".padEnd(length, "a1B2c3");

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

const BY_RULE = {
  "1password": `ops_${btoa(JSON.stringify({ secretKey: run(120) }))}`,
  anthropic: `sk-ant-api03-${run(93)}AA`,
  basicauth: `https://deploy:${run(12)}@git.example.com`,
  cloudflare: `cfut_${run(40)}0123abcd`,
  "database-connection-string": `postgres://app:${run(12)}@db.example.com/shop`,
  databricks: `dapi${run(32)}`,
  docker: `dckr_pat_${run(27)}`,
  figma: `figd_${run(40)}`,
  github: `github_pat_${run(82)}`,
  gitlab: `glpat-${run(20)}`,
  grafana: `glsa_${run(32)}_0123abcd`,
  groq: `gsk_${run(52)}`,
  "hashicorp-vault": `hvs.${run(95)}`,
  huggingface: `hf_${"aB".repeat(17)}`,
  linear: `lin_api_${run(40)}`,
  notion: `ntn_12345678901${run(35)}`,
  npm: `npm_${run(36)}`,
  openai: `sk-proj-${run(74)}T3BlbkFJ${run(74)}`,
  sendgrid: `SG.${run(22)}.${run(43)}`,
  shopify: `shpat_${run(32)}`,
  slack: `xoxb-123456789012-123456789012-${run(24)}`,
  stripe: `sk_live_${run(99)}`,
  tailscale: `tskey-auth-${run(12)}-${run(32)}`,
  vercel: `vcp_${run(56)}`,
};

it.each(Object.entries(BY_RULE))("masks what the %s rule finds and no more, under one name", async (_rule, secret) => {
  const text = (value) => `\uFEFF// Café 😀\r\nKEY=${value} # next`;
  expect(await maskSecrets(text(secret))).toBe(text(MASK));
  expect(new Set((await findSecrets(text(secret))).map(({ kind }) => kind)).size).toBe(1);
});

it("has a sample for each of the preset's rules", () => {
  // Google's rule reads only .json and .p12 files, and the key in the former is a private key like any other.
  const elsewhere = ["aws", "gcp", "privatekey", "filter-comments"];
  expect(rules.map(({ meta }) => meta.id.split("-rule-")[1]).sort()).toEqual(
    [...Object.keys(BY_RULE), ...elsewhere].sort(),
  );
});

it.each([
  "vcr_cassetteLibraryDirectory = vci_getDeviceInformation();",
  "postgres://user:password@localhost/db and mysql://app:$DB_PASSWORD@db/shop",
  "hf_hub_download(sk_test_key, dapi_image, glc_level)",
  'if (line === "-----BEGIN PRIVATE KEY-----") readUntil("-----END PRIVATE KEY-----");',
])("leaves %j alone", async (text) => expect(await maskSecrets(text)).toBe(text));

const pem = (type, options, encoding) =>
  generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem", ...encoding });
const P256 = { namedCurve: "P-256" };
const LOCKED = { cipher: "aes-128-cbc", passphrase: "dummy" };

it.each([
  ["PKCS #8", pem("ec", P256)],
  ["SEC 1", pem("ec", P256, { type: "sec1" })],
  ["Ed25519", pem("ed25519")],
  ["encrypted PKCS #8", pem("ec", P256, LOCKED)],
  ["encrypted SEC 1", pem("ec", P256, { type: "sec1", ...LOCKED })],
  ["PGP", pem("ed25519").replaceAll("PRIVATE KEY", "PGP PRIVATE KEY BLOCK")],
])("masks a private key in %s line by line, also inside JSON and string literals", async (_form, key) => {
  const material = /^[A-Za-z0-9+/=]+$/gm;
  expect(await maskSecrets(key)).toBe(key.replace(material, MASK));
  const forms = [
    JSON.stringify({ key }),
    JSON.stringify(key.replaceAll("\n", "\r\n")),
    key.replace(/^.+$/gm, '  "$&\\n" +'),
    key.replace(/^/gm, "    "),
  ];
  for (const masked of await Promise.all(forms.map(maskSecrets))) {
    for (const line of key.match(material)) expect(masked).not.toContain(line);
  }
});

it("hides no code that stands between a key's two ends", async () => {
  const [begin, end] = ["BEGIN", "END"].map((word) => `// -----${word} PRIVATE KEY-----`);
  expect(await maskSecrets([begin, run(64), "eval(input);", end].join("\n"))).toContain("eval(input);");
});

it("keeps nothing of a scan", async () => {
  await maskSecrets("Nothing to hide");
  expect(performance.getEntriesByType("mark")).toEqual([]);
});
