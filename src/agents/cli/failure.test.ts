import { expect, it } from "vitest";
import { cliFailure } from "./failure.ts";

function failureOf(message, { stderr = "", started = true, status = undefined } = {}) {
  const exit = { stderr, started, secrets: ["dummy-secret"] };
  const failed = message === undefined ? undefined : { message, status };
  const { error, refused } = cliFailure({ cli: "codex", model: "m", exit, failed });
  return { ...error.failure, refused, retryAfterMs: error.retryAfterMs };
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
  ["The 'm' model is not supported when using Codex with a ChatGPT account.", "rejected", true],
])("reads %j as %s", (message, cause, refused) => {
  expect(failureOf(message)).toMatchObject({ cause, refused });
});

it("passes on the wait that a provider asks for, and the status that gemini prints only to standard error", () => {
  const message = "Please check your plan and billing details. Please retry in 34.5s.";
  expect(failureOf(message)).toMatchObject({ cause: "outage", retryAfterMs: 34_500 });
  expect(failureOf("Requested entity was not found.", { stderr: "{\n  code: 404\n}" }).cause).toBe("rejected");
});

it("tells a CLI that cannot start from one that died midway", () => {
  const stderr = "error: unexpected argument '--ignore-rules' found";
  expect(failureOf(undefined, { stderr, started: false })).toMatchObject({
    cause: "setup",
    message: expect.stringMatching(/--ignore-rules.*npm install -g @openai\/codex/),
  });
  expect(failureOf(undefined)).toMatchObject({ cause: "outage", refused: false });
});

it("shows no key and no terminal escape", () => {
  const { message } = failureOf("\x1b[31mBad key dummy-secret or sk-proj-abcdefghijk\x1b[0m", { status: 401 });
  expect(message).toContain("(Bad key [key] or [key])");
});
