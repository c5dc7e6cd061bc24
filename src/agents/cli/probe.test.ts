import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/git.ts";
import { CLIS } from "../../cost/model.ts";
import { claudeAccount } from "./claude/account.ts";
import { codexAccount } from "./codex/account.ts";
import { geminiAccount } from "./gemini/account.ts";
import { cliLogin, probeCli } from "./probe.ts";

/** A machine with these files in its home, where each CLI is a script that prints `says`. */
function machine(files = {}, says = "99.0.0") {
  const [HOME, PATH] = [tempDir(), tempDir()];
  for (const cli of CLIS) writeFileSync(join(PATH, cli), `#!/bin/sh\necho '${says}'\n`, { mode: 0o755 });
  writeFiles(HOME, files);
  return { HOME, PATH };
}

const LOGINS = {
  ".codex/auth.json": '\uFEFF{"OPENAI_API_KEY":null,"tokens":{}}\r\n',
  ".claude/.credentials.json": '{"claudeAiOauth":{}}',
  ".gemini/oauth_creds.json": "{}",
};
const KEYS = { OPENAI_API_KEY: "openai", ANTHROPIC_API_KEY: "anthropic", GOOGLE_GENERATIVE_AI_API_KEY: "google" };
const GATEWAYS = Object.fromEntries(
  ["OPENAI", "ANTHROPIC", "GOOGLE_GEMINI"].map((name) => [`${name}_BASE_URL`, "http://127.0.0.1:9"]),
);

it.each(CLIS)("has %s use a login before a key, unless calls go to a gateway", async (cli) => {
  expect(await cliLogin(cli, machine())).toBeUndefined();
  expect(await cliLogin(cli, { ...machine(), ...KEYS })).toBe("api_key");
  expect(await cliLogin(cli, { ...machine(LOGINS), ...KEYS })).toBe("subscription");
  expect(await cliLogin(cli, { ...machine(LOGINS), ...KEYS, ...GATEWAYS })).toBe("api_key");
  expect(await cliLogin(cli, { ...machine(LOGINS), PATH: tempDir() })).toBeUndefined();
});

it("gives a CLI its own key only, and none under a login", async () => {
  const given = async (files) => {
    const env = { ...machine(files), ...KEYS, DISCORD_TOKEN: "discord", AWS_SECRET_ACCESS_KEY: "aws" };
    const accounts = [await codexAccount(env), claudeAccount(env), geminiAccount(env)];
    return accounts.map((account) => Object.values(account.env).filter(Boolean));
  };
  expect(await given({})).toEqual([["openai"], ["anthropic"], ["google"]]);
  expect(await given(LOGINS)).toEqual([[], [], []]);
});

it("asks codex itself about a login that is in the keyring", async () => {
  const files = { ".codex/config.toml": 'cli_auth_credentials_store = "keyring"' };
  expect(await cliLogin("codex", machine(files, "Logged in using ChatGPT"))).toBe("subscription");
  expect(await cliLogin("codex", machine(files, "Logged in using an API key"))).toBe("api_key");
});

it("names the fix for a CLI that is missing, broken or old, or whose file cannot be read", async () => {
  const install = expect.stringContaining("npm install -g @openai/codex");
  expect(await probeCli("codex", { ...machine(), PATH: tempDir() })).toEqual({ installed: false, fix: install });
  expect(await probeCli("codex", machine({}, "Segmentation fault"))).toEqual({ installed: false, fix: install });
  expect(await probeCli("codex", machine(LOGINS, "codex-cli 0.99.0"))).toMatchObject({
    version: "0.99.0",
    fix: install,
  });
  expect(await probeCli("codex", machine(LOGINS))).toEqual({
    installed: true,
    version: "99.0.0",
    login: "subscription",
  });
  const { fix } = await probeCli("codex", machine({ ".codex/auth.json": '{"tokens": dummy-token' }));
  expect(fix).toMatch(/^Cannot read .*auth\.json\. It is not valid JSON\.$/);
});
