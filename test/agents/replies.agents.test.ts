import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { writeFiles } from "../support/git.ts";
import { DIALECTS } from "./dialects.ts";
import { listen } from "./machine.ts";
import { cliSession } from "./session.ts";

/** Sends the session's calls to `serve`, for the answers that the scripted server has no word for. */
async function divert({ server, env }, serve) {
  const url = await listen(createServer(serve));
  for (const name of Object.keys(server.env)) env[name] = env[name].replace(server.url, url);
}

/** Turns the ordinary end of a reply into that of one which a filter has stopped. */
const DECLINE = {
  codex: (stream) =>
    stream
      .replaceAll("response.completed", "response.incomplete")
      .replaceAll('"incomplete_details":null', '"incomplete_details":{"reason":"content_filter"}'),
  claude: (stream) => stream.replace('"end_turn"', '"refusal"'),
  gemini: (stream) => stream.replace('"STOP"', '"SAFETY"'),
};

describe.each(Object.entries(DIALECTS))("%s", (cli, { submit }) => {
  it("asks again after an empty reply, with the brief, and bills both calls", async () => {
    const session = await cliSession(cli, { answers: [{}, submit()] });
    expect(await session.run()).toMatchObject({ outcome: "advance" });
    expect(session.server.calls[1].text).toContain("Fix it.");
    expect(session.ledger().map(({ kind }) => kind)).toEqual(["measured", "measured"]);
    expect(session.billed()).toEqual(session.served());
  });

  it("takes a reply that was declined for final, and not for an outage", async () => {
    const session = await cliSession(cli, { answers: [{ reasoning: "Hm." }] });
    await divert(session, async (request, response) => {
      const body = await text(request);
      const headers = { ...request.headers, "content-length": String(Buffer.byteLength(body)) };
      const answer = await fetch(session.server.url + request.url, { method: "POST", headers, body });
      response.writeHead(answer.status, { "content-type": "text/event-stream" }).end(DECLINE[cli](await answer.text()));
    });
    expect(await session.fail()).toMatchObject({ cause: "rejected", message: expect.stringContaining("declined") });
    // codex drops the usage of such a reply.
    const bills = session.server.calls.map(({ usage }) => (cli === "codex" ? "unmeasured" : usage));
    expect(session.ledger().map(({ kind, usage }) => usage ?? kind)).toEqual(bills);
  });
});

it.each(["claude", "gemini"])("counts a reply of %s that only reaches its output limit as invalid", async (cli) => {
  const config = { workflow_contract: { repair_limit: 0 } };
  const session = await cliSession(cli, { answers: [{ reasoning: "Hm.", outputTokens: 9_000 }], config });
  expect(await session.fail({ maxOutputTokens: 2_000 })).toMatchObject({ cause: "invalid_result" });
  expect(session.ledger().map(({ usage }) => usage)).toEqual(session.server.calls.map(({ usage }) => usage));
});

it("blocks at once on a prompt that is longer than codex takes", async () => {
  const session = await cliSession("codex");
  expect(await session.fail({ prompt: { own: "word ".repeat(210_000) } })).toMatchObject({ cause: "context" });
  expect(session.ledger().map(({ kind }) => kind)).toEqual(["rejected"]);
});

describe("a subscription's 429", () => {
  const resets = Math.round(Date.now() / 1000) + 7200;
  const limited = { error: { type: "rate_limit_error", message: "Rate limited" } };
  const used = { error: { type: "usage_limit_reached", plan_type: "team", resets_at: resets } };
  const window = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
    "anthropic-ratelimit-unified-reset": resets,
  };
  const capped = { "x-codex-rate-limit-reached-type": "workspace_member_usage_limit_reached" };

  it.each([
    ["claude", "quota", "its session limit", window, limited],
    ["claude", "outage", "a busy server", {}, limited],
    ["codex", "quota", "its usage limit", {}, used],
    ["codex", "quota", "a workspace's spend cap", capped, used],
  ])("from %s is read as %s at %s", async (cli, cause, _, headers, body) => {
    const session = await cliSession(cli);
    const claudeAiOauth = { accessToken: "dummy-login", expiresAt: 4e12, scopes: ["user:inference"] };
    writeFiles(session.env.HOME, { ".claude/.credentials.json": JSON.stringify({ claudeAiOauth }) });
    let calls = 0;
    await divert(session, ({ method }, response) => {
      calls += Number(method === "POST");
      response.writeHead(429, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    });
    delete session.env.ANTHROPIC_API_KEY;
    const failure = await session.fail();
    expect(failure, failure.message).toMatchObject({ cause });
    expect(calls).toBe(1);
    expect(session.ledger().map(({ kind }) => kind)).toEqual(["rejected"]);
  });
});
