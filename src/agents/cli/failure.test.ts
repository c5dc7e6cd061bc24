import { expect, it } from "vitest";
import { cliFailure } from "./failure.ts";

function failureOf(message, { stderr = "", started = true, status = undefined } = {}) {
  const exit = { stderr, started, secrets: ["dummy-secret"] };
  const failed = message === undefined ? undefined : { message, status };
  const { error, lastCall } = cliFailure({ cli: "codex", model: "m", exit, failed });
  return { ...error.failure, lastCall, retryAfterMs: error.retryAfterMs };
}

it.each([
  ["You've hit your usage limit. Try again at 3:00 PM.", "quota", true],
  ["You've hit your weekly limit · resets Monday", "quota", true],
  ["You have exhausted your capacity on this model. Your quota will reset after 19h3m4s.", "quota", true],
  ["You have exhausted your capacity on this model. Your quota will reset after 3s.", "outage", true],
  ["Your access token could not be refreshed because your refresh token has expired.", "auth", true],
  ["unexpected status 503 Service Unavailable", "outage", true],
  ["connect ECONNREFUSED 127.0.0.1:9", "outage", true],
  ["stream disconnected before completion", "outage", false],
  ["API Error: Server is temporarily limiting requests (not your usage limit) · Rate limited", "outage", true],
  ["You hit your spend cap set by the owner of your workspace. Ask an owner to increase it.", "quota", true],
  ["To use Codex with your ChatGPT plan, upgrade to Plus: https://chatgpt.com/explore/plus.", "quota", true],
  ["You've hit your channel's monthly spend limit.", "quota", true],
  ["You're out of usage credits", "quota", true],
  ["Your usage allocation has been disabled by your admin", "quota", true],
  ["API Error: 400 This organization has been disabled.", "auth", true],
  ["unexpected status 503 Service Unavailable: the authentication service is down", "outage", true],
  ['{"detail":"Instructions are not valid"}', "rejected", true],
  ["The 'm' model is not supported when using Codex with a ChatGPT account.", "rejected", true],
])("reads %j as %s", (message, cause, refused) => {
  expect(failureOf(message)).toMatchObject({ cause, lastCall: refused ? "refused" : "broken_off" });
});

it.each([
  ["Please retry in 34.5s.", 34_500],
  ["Please retry in 539.5ms.", 539.5],
  ["Your quota will reset after 1m30s.", 90_000],
  ["Your quota will reset after 0s.", undefined],
  ["Try again in 20 seconds.", 20_000],
])("waits out a quota that says %j", (wait, retryAfterMs) => {
  const message = `Please check your plan and billing details. ${wait}`;
  expect(failureOf(message)).toMatchObject({ cause: "outage", retryAfterMs });
});

it("takes the status that gemini prints only to standard error", () => {
  expect(failureOf("Requested entity was not found.", { stderr: "{\n  code: 404\n}" }).cause).toBe("rejected");
});

it("tells a CLI that cannot start from one that died midway", () => {
  const stderr = "error: unexpected argument '--ignore-rules' found";
  expect(failureOf(undefined, { stderr, started: false })).toMatchObject({
    cause: "setup",
    message: expect.stringMatching(/--ignore-rules.*npm install -g @openai\/codex/),
  });
  expect(failureOf(undefined)).toMatchObject({ cause: "outage", lastCall: "broken_off" });
});

it("shows no key and no terminal escape", () => {
  const { message } = failureOf("\x1b[31mBad key dummy-secret or sk-proj-abcdefghijk\x1b[0m", { status: 401 });
  expect(message).toContain("(Bad key [key] or [key])");
});
