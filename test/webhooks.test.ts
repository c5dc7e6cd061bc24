import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { sendWebhook } from "../src/channels/webhooks-send.ts";
import { smallProject } from "./support/small-project.ts";
import { receiver } from "./support/webhook-receiver.ts";

const SECRET = "a secret of the test's";
const env = { TIGHTSHIP_WEBHOOK_SECRET: SECRET };

test("each receiver gets its events signed, masked and in order, whatever another one does", async () => {
  const [all, ends, hanging] = await Promise.all([receiver(), receiver(), receiver(() => undefined)]);
  const webhooks = [{ url: hanging.url }, { url: all.url }, { url: ends.url, events: ["completion", "budget"] }];
  const project = await smallProject({}, { env, config: { webhooks, caps: { warn_at: 0.001 } } });
  const { json, stderr } = await project.do(`Greet ghp_${"a1B2".repeat(9)}`);

  const types = all.events().map(({ type, data }) => data.step?.step ?? type);
  expect(types.filter((type) => type !== "budget.warning")).toEqual([
    "work.started",
    ...json.timeline.map(({ step }) => step),
    "work.completed",
  ]);
  expect(ends.events().map(({ type }) => type)).toEqual(["budget.warning", "work.completed"]);
  expect(ends.events()[1].data.work).toMatchObject({ id: json.id, commit: json.commit, cost_usd: json.cost_usd });
  for (const { headers, body } of all.posts) {
    expect(JSON.parse(body).data.work.title).toBe("Greet [masked secret]");
    const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
    expect(headers["webhook-signature"]).toBe(`v1,${createHmac("sha256", SECRET).update(signed).digest("base64")}`);
  }
  expect(hanging.posts).toHaveLength(1);
  expect(stderr + JSON.stringify(project.query("SELECT * FROM outbox"))).not.toContain("private-path");
});

test("events wait for a secret and for a receiver that is down, and keep their id", async () => {
  let status = 500;
  const hook = await receiver(() => status);
  const project = await smallProject({}, { config: { webhooks: { url: hook.url, events: ["budget"] } } });
  const { stderr } = await project.do("Greet the world", "--cap", "0.0001");
  expect(stderr).toContain("TIGHTSHIP_WEBHOOK_SECRET is not set");
  expect(hook.posts).toEqual([]);

  Object.assign(project.env, env);
  project.start("run");
  await expect.poll(() => hook.posts.length, { timeout: 60_000 }).toBe(1);
  status = 204;
  await expect.poll(hook.events, { timeout: 60_000 }).toMatchObject([{ type: "budget.reached" }]);
  expect(new Set(hook.posts.map(({ headers }) => headers["webhook-id"])).size).toBe(1);
});

test("a tracked file cannot name a webhook", async () => {
  const files = { "teams_generated/team_runtime.yaml": `webhooks:\n  - url: ${(await receiver()).url}\n` };
  const { code, stderr } = await (await smallProject({}, { files })).do("Greet the world");
  expect(code).toBe(2);
  expect(stderr).toContain("webhooks is refused in a file that git tracks");
});

test("the signature is that of the Standard Webhooks test vector", async () => {
  const hook = await receiver();
  const message = { id: "msg_p5jXN8AQM9LWM0D4loKWxJek", body: '{"test": 2432232314}', now: 1_614_265_330_000 };
  await sendWebhook(
    { ...message, url: hook.url, secret: "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw" },
    new AbortController().signal,
  );
  expect(hook.posts[0].headers["webhook-signature"]).toBe("v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
});

test.each([
  [307, 7_000],
  [429, 7_000],
  [410, "never"],
])("status %i is not followed, and is tried again after: %s", async (status, retry) => {
  const hook = await receiver(() => status);
  const message = { url: hook.url, secret: SECRET, id: "1", body: "{}", now: 0 };
  await expect(sendWebhook(message, new AbortController().signal)).rejects.toMatchObject({ retry });
  expect(hook.posts).toHaveLength(1);
});
