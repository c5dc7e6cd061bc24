import { getEventListeners } from "node:events";
import { Routes } from "discord.js";
import { expect, test } from "vitest";
import { startDiscord, until } from "../../../test/support/discord-server.ts";
import { discordProject, discordTeam } from "../../../test/support/discord-team.ts";
import { inTurn } from "../../../test/support/small-project.ts";
import { submit } from "../../scripted/by-step.ts";
import { restFor } from "./api.ts";

const FAST = { windowMs: 200, config: { sprint: { start_mode: "manual_daily" } } };
const asksOnce = () => ({
  planner_draft: inTurn([submit({ outcome: "block", summary: "Which?" })], [submit({ document: "Here it is." })]),
});

async function askedInThread(discord) {
  discord.mention(discord.owner, "intent: plan\nscope: Show me");
  const question = await discord.shows(/Planner asks/);
  return { question, thread: discord.channels.get(question.channel_id) };
}

test("an answer is heard though its thread was archived while the daemon was down", async () => {
  const { discord, serve } = await discordProject(asksOnce(), FAST);
  const first = await serve();
  const { thread } = await askedInThread(discord);
  await first.close();
  discord.say(discord.owner, thread, "That one");
  thread.thread_metadata.archived = true;
  await serve();
  await discord.shows(/Here it is/, thread);
});

test.each([
  ["archived", "thread"],
  ["locked", "general"],
])("when its thread is %s, work that a terminal resumes reports in the %s", async (state, where) => {
  const { discord, project, daemon } = await discordTeam(asksOnce());
  const { question, thread } = await askedInThread(discord);
  Object.assign(thread.thread_metadata, { archived: true, [state]: true });
  await daemon.command({ type: "resume", id: project.query("SELECT id FROM work")[0].id, answer: "That one" });
  await discord.shows(/Here it is/, where === "thread" ? thread : discord.general);
  expect(question.components).toHaveLength(state === "locked" ? 1 : 0);
});

test("a mention of the bot's role is a mention of the bot, and one of another role is talk among people", async () => {
  const { discord, project } = await discordTeam(asksOnce());
  const { owner, general, bots, crew } = discord;
  const { thread } = await askedInThread(discord);
  discord.say(owner, thread, `<@&${crew.id}> what do you think?`);
  const answer = await discord.answerTo(discord.say(owner, general, `<@&${bots[0].role.id}> status`));
  expect(answer.content).toContain("Waiting for you");
  expect(discord.fromBots().filter(({ channel_id }) => channel_id === thread.id)).toHaveLength(1);
  expect(project.steps()).toEqual(["planner_draft"]);
});

test("a slash command in a channel that is closed to the bot says so, and is answered by DM", async () => {
  const { discord } = await discordTeam();
  discord.deny(discord.general, discord.bots[0], "ViewChannel");
  const response = await discord.slash(discord.owner, "backlog");
  expect(response).toMatchObject({ private: true, content: expect.stringContaining("by DM") });
  await discord.shows(/backlog is empty/, discord.dmOf(discord.bots[0], discord.owner));
});

test("a receipt that becomes a report gets the report's file", async () => {
  const { discord } = await discordTeam();
  discord.dm(discord.owner, "do: Greet");
  await discord.shows(/model steps/);
  const answer = await discord.answerTo(discord.dm(discord.owner, "", { files: { "message.txt": "report" } }));
  expect(answer.versions[0].content).toMatch(/^Got it/);
  expect(answer.attachments[0].text).toContain("It greets the world");
});

test("a message in a file that is not UTF-8 is refused, with no model call", async () => {
  const { discord, project } = await discordTeam();
  const files = { "message.txt": Buffer.from("\uFEFFdo: Greet", "utf16le") };
  expect((await discord.answerTo(discord.dm(discord.owner, "", { files }))).content).toContain("not UTF-8");
  expect(project.server.calls).toEqual([]);
});

test.each([
  ["a 403 that is not Discord's own", { when: /POST \/channels/, status: 403 }],
  ["an overloaded API", { when: /POST \/channels/, status: 400, code: 130000 }],
  ["DMs that are opened too fast", { when: /POST \/users\/@me\/channels/, status: 400, code: 40003 }],
])("%s only delays the answer to a DM that was missed", async (_name, fault) => {
  const { discord, serve } = await discordProject({}, { ...FAST, file: { relay_channel_id: "" } });
  await (await serve()).close();
  discord.faults.push({ ...fault }, { ...fault });
  const missed = discord.dm(discord.owner, "backlog");
  await serve();
  expect((await discord.answerTo(missed)).content).toBe("The backlog is empty.");
  expect(discord.faults).toEqual([]);
});

test("after a 502 from the gateway and from the commands' route, one more try of each is made", async () => {
  const { discord, serve } = await discordProject({}, FAST);
  discord.handshakeFaults.push(502);
  discord.faults.push({ when: /PUT .*commands/, status: 502 });
  const daemon = await serve({ wait: false });
  await until(() => discord.bots[0].commands.length > 0);
  expect(discord.handshakes()).toBe(2);
  await daemon.close();
  await until(() => discord.connected() === 0);
});

test("a close that may be survived loses no message, and one that may not is one line", async () => {
  const { discord, daemon } = await discordTeam({}, FAST);
  for (const code of [4000, 4009]) {
    discord.closeWith(code);
    await discord.answerTo(discord.dm(discord.owner, "cost"));
  }
  expect(discord.counts).toEqual({ identifies: 2, resumes: 1 });
  discord.closeWith(4014);
  await expect.poll(() => daemon.notices).toEqual([expect.stringMatching(/DisallowedIntents.*Work goes on/)]);
});

test("with no channel, a sprint that starts before the bot has connected reports to the owner", async () => {
  const { discord, serve } = await discordProject({}, { ...FAST, file: { relay_channel_id: "" } });
  discord.goDown();
  const daemon = await serve({ wait: false });
  await daemon.command({ type: "sprint_start", milestone: "Greet", yes: true });
  await discord.comeBack();
  await discord.shows(/✅[\s\S]*model steps/, discord.dmOf(discord.bots[0], discord.owner));
});

test("requests leave no listener on the daemon's signal, which ends a wait for a rate limit", async () => {
  const discord = await startDiscord();
  const stopping = new AbortController();
  const rest = restFor(discord.env.DISCORD_API_URL, { token: discord.bots[0].token, variable: "" }, stopping.signal);
  await rest.get(Routes.currentApplication());
  expect(getEventListeners(stopping.signal, "abort")).toEqual([]);
  discord.faults.push({ when: /GET/, status: 429, seconds: 1 });
  rest.once("response", () => stopping.abort());
  await expect(rest.get(Routes.currentApplication())).rejects.toThrow(/aborted/);
});
