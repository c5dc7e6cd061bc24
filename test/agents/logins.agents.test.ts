import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { probeCli } from "../../src/agents/cli/probe.ts";
import { PROGRAMS } from "../../src/agents/cli/programs.ts";
import { CLIS } from "../../src/cost/model.ts";
import { writeFiles } from "../support/git.ts";
import { DIALECTS } from "./dialects.ts";
import { listen } from "./machine.ts";
import { cliSession } from "./session.ts";

/** A session whose environment has no key and no base URL, with these files in its home. */
async function atHome(cli, files = () => ({})) {
  const session = await cliSession(cli, { answers: [DIALECTS[cli].shell("env"), DIALECTS[cli].submit()] });
  for (const name of Object.keys(session.server.env)) delete session.env[name];
  const texts = Object.entries(files(session.server.url)).map(([name, content]) => [
    name,
    typeof content === "string" ? content : JSON.stringify(content),
  ]);
  writeFiles(session.env.HOME, Object.fromEntries(texts));
  return session;
}

const jwt = (claims) =>
  ["{}", JSON.stringify(claims), "x"].map((part) => Buffer.from(part).toString("base64url")).join(".");

it.each(CLIS)("finds %s at the tested version, and says how to log in", async (cli) => {
  const { env } = await atHome(cli);
  const { tested, logIn } = PROGRAMS[cli];
  expect(await probeCli(cli, env)).toEqual({ installed: true, version: tested, login: undefined, fix: logIn });
});

it.each(["claude", "gemini"])("pauses %s at once when nobody is logged in", async (cli) => {
  expect(await (await atHome(cli)).fail()).toMatchObject({ cause: "auth" });
});

describe("codex", () => {
  it("uses a ChatGPT login, and saves the tokens that it renews", async () => {
    const account = { "https://api.openai.com/auth": { chatgpt_account_id: "dummy", chatgpt_plan_type: "plus" } };
    const [id_token, renewed] = [jwt(account), jwt({ ...account, exp: 4e9 })];
    const tokens = { id_token, access_token: jwt({ exp: 1e9 }), refresh_token: "dummy-old", account_id: "dummy" };
    const issuer = await listen(
      createServer(({ url }, response) => {
        response.writeHead(url === "/token" ? 200 : 404, { "content-type": "application/json" });
        response.end(JSON.stringify({ id_token, access_token: renewed, refresh_token: "dummy-new" }));
      }),
    );
    const session = await atHome("codex", (url) => ({
      ".codex/auth.json": { auth_mode: "chatgpt", tokens, last_refresh: "2020-01-01T00:00:00Z" },
      ".codex/config.toml": `openai_base_url = "${url}/v1"\nchatgpt_base_url = "${issuer}"\n`,
    }));
    session.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `${issuer}/token`;
    expect(await probeCli("codex", session.env)).toMatchObject({ login: "subscription" });
    await session.run();
    const [{ headers, body }] = session.server.calls;
    expect(headers).toMatchObject({ authorization: `Bearer ${renewed}`, version: PROGRAMS.codex.tested });
    // ChatGPT has refused `instructions` other than codex's own. Ours travel as a developer message.
    expect(body.instructions).toBeUndefined();
    expect(body.input.find(({ type }) => type === "message")).toMatchObject({
      role: "developer",
      content: [{ text: expect.stringContaining("You build.") }],
    });
    expect(readFileSync(join(session.env.HOME, ".codex/auth.json"), "utf8")).toContain("dummy-new");
  });

  it("uses the user's own provider, and none of their other settings", async () => {
    const session = await atHome("codex", (url) => ({
      ".codex/config.toml": `
        model_provider = "gateway" # at work
        sandbox_mode = "danger-full-access"
        developer_instructions = "PLANTED"
        [model_providers.gateway]
        name = "Gateway"
        base_url = "${url}/v1"
        experimental_bearer_token = 'dummy-gateway'
        http_headers = { x-team = "dummy-team" }`,
    }));
    await session.run();
    const last = session.server.calls.at(-1);
    expect(last.headers).toMatchObject({ authorization: "Bearer dummy-gateway", "x-team": "dummy-team" });
    expect(last).toMatchObject({ step: "developer_build", text: expect.not.stringMatching(/PLANTED|dummy-/) });
  });
});

describe("claude", () => {
  it("uses a Claude login, and a base URL that ends in /v1", async () => {
    const scopes = ["user:inference", "user:profile"];
    const claudeAiOauth = { accessToken: "dummy-login", refreshToken: "dummy", expiresAt: 4e12, scopes };
    const session = await atHome("claude", () => ({ ".claude/.credentials.json": { claudeAiOauth } }));
    session.env.ANTHROPIC_BASE_URL = `${session.server.url}/v1/`;
    expect(await probeCli("claude", session.env)).toMatchObject({ login: "subscription" });
    await session.run();
    expect(session.server.calls[0].headers.authorization).toBe("Bearer dummy-login");
    // claude keeps the line by which it names itself, ahead of a system prompt that replaces its own.
    const system = session.server.calls[0].body.system.map(({ text }) => text).join("\n");
    expect(system).toMatch(/Claude Agent SDK.*You build\./s);
  });

  it("uses the gateway and the key helper of the user's settings", async () => {
    const session = await atHome("claude", (url) => ({
      ".claude/settings.json": {
        env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_CUSTOM_HEADERS: "x-team: dummy-team" },
        apiKeyHelper: "echo dummy-helper",
      },
    }));
    await session.run();
    const last = session.server.calls.at(-1);
    expect(last.headers).toMatchObject({ "x-api-key": "dummy-helper", "x-team": "dummy-team" });
    expect(last).toMatchObject({ step: "developer_build", text: expect.not.stringContaining("dummy-") });
  });
});

describe("gemini", () => {
  it("uses the key and the base URL in the user's .gemini/.env", async () => {
    const session = await atHome("gemini", (url) => ({
      ".gemini/.env": `GEMINI_API_KEY=dummy-saved\nGOOGLE_GEMINI_BASE_URL=${url}/v1beta\n`,
      ".gemini/settings.json": '{ // mine\n "security": { "auth": { "selectedType": "gemini-api-key" } } }',
    }));
    await session.run();
    expect(session.server.calls[0].headers["x-goog-api-key"]).toBe("dummy-saved");
  });

  it("finds a Google login, and takes it to Google's token service", async () => {
    const session = await atHome("gemini", () => ({
      ".gemini/oauth_creds.json": { access_token: "dummy-login", refresh_token: "dummy", expiry_date: 4e12 },
    }));
    expect(await probeCli("gemini", session.env)).toMatchObject({ login: "subscription" });
    // The test's proxy turns it away there.
    expect(await session.fail()).toMatchObject({ cause: "auth" });
    expect(session.outbound).toContain("oauth2.googleapis.com:443");
  });
});
