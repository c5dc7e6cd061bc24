import { expect, test } from "vitest";
import { discordProject, discordTeam } from "../../../test/support/discord-team.ts";
import { submit } from "../../scripted/by-step.ts";

const MANUAL = { windowMs: 200, config: { sprint: { start_mode: "manual_daily" } } };
const CODE = Array.from({ length: 200 }, (_, index) => `const line${index} = ${index} * 2;`);
const answers = (document) => ({ planner_draft: [submit({ document })] });
const titles = (project) =>
  project.query("SELECT item ->> 'title' AS title FROM backlog ORDER BY seq").map(({ title }) => title);

test.each([
  ["a 429", { status: 429, seconds: 0.2 }],
  ["a 502", { status: 502 }],
  ["a connection that is cut after Discord took the part", { cut: true, after: true }],
])("after %s halfway through a long reply, every part arrives once and in order", async (_name, fault) => {
  const { discord } = await discordTeam(answers(`Like so:\n\`\`\`ts\n${CODE.join("\n")}\n\`\`\`\nThe end.`));
  const channel = discord.dmOf(discord.bots[0], discord.owner);
  discord.faults.push({ when: new RegExp(`POST /channels/${channel.id}/messages$`), skip: 2, ...fault });
  discord.dm(discord.owner, "intent: plan\nscope: Show me");
  await discord.shows(/The end\./, channel);
  const parts = discord
    .in(channel)
    .slice(2)
    .map(({ content }) => content);
  expect(discord.faults).toEqual([]);
  expect(parts).toHaveLength(3);
  expect(parts.join("\n").match(/const .*/g)).toEqual(CODE);
  for (const part of parts) expect(part.match(/```/g)).toHaveLength(2);
});

test("an answer that would take many messages is a file, with its secrets masked", async () => {
  const secret = `ghp_${"a1B2".repeat(9)}`;
  const { discord } = await discordTeam(answers(`Use ${secret}.\n${CODE.join("\n").repeat(4)}`));
  discord.dm(discord.owner, "intent: design\nscope: Show me");
  const { attachments } = await discord.shows(/whole text is in the file/);
  expect(attachments[0].text).toContain("line199");
  expect(JSON.stringify(discord.fromBots())).not.toContain("a1B2a1B2");
});

test("a resumed session and a new one each bring what was missed, once", async () => {
  const { discord, project } = await discordTeam({}, MANUAL);
  discord.drop();
  await discord.answerTo(discord.dm(discord.owner, "backlog add One"));
  expect(discord.counts).toEqual({ identifies: 1, resumes: 1 });
  discord.drop({ forget: true });
  await discord.answerTo(discord.mention(discord.owner, "backlog add Two"));
  expect(discord.counts.identifies).toBe(2);
  expect(titles(project)).toEqual(["One", "Two"]);
  expect(discord.fromBots().filter(({ message_reference }) => message_reference)).toHaveLength(2);
});

test("messages sent while the daemon was down are handled once after its start, in order", async () => {
  const { discord, project, serve } = await discordProject({}, { ...MANUAL, bots: 2 });
  const { owner, stranger, general, bots } = discord;
  discord.dm(owner, "backlog add From before the first start");
  const first = await serve();
  await discord.answerTo(discord.dm(owner, "backlog add One"));
  await first.close();

  discord.say(owner, general, `<@${bots[0].user.id}> <@${bots[1].user.id}> backlog add Two`);
  for (let count = 0; count < 150; count++) discord.say(stranger, general, "Chatter");
  discord.mention(stranger, "backlog add A stranger's");
  const last = discord.dm(owner, "backlog add Three");
  const second = await serve();
  await discord.answerTo(last);
  await second.close();
  await serve();
  await discord.answerTo(discord.dm(owner, "cost"));
  expect(titles(project)).toEqual(["One", "Two", "Three"]);
  expect(discord.fromBots().filter(({ message_reference }) => message_reference)).toHaveLength(4);
});

test("while Discord is down the daemon starts and works, and its report goes out afterwards", async () => {
  const { discord, serve } = await discordProject({}, MANUAL);
  discord.goDown();
  const daemon = await serve({ wait: false });
  const { work } = await daemon.command({ type: "sprint_start", milestone: "Greet", yes: true });
  await daemon.scheduler.settled(work);
  expect(daemon.notices).toEqual([expect.stringMatching(/^Discord: Cannot reach Discord .* Work goes on/)]);
  await discord.comeBack();
  await discord.shows(/✅[\s\S]*model steps/);
});

test("a bad token is one line, and another bot stands in", async () => {
  const { discord, serve } = await discordProject({}, { bots: 2, env: { BOT_0: "wrong.token" } });
  const daemon = await serve({ wait: false });
  expect((await discord.shows(/is at work/)).author).toBe(discord.bots[1].user);
  expect(daemon.notices).toEqual([expect.stringMatching(/refused the token in BOT_0.*Work goes on/)]);
});

test.each([
  ["CreatePublicThreads", "general", /may not open threads/],
  ["SendMessages", "dm", /may not post in the channel .* went to a DM/],
])("without %s the report still arrives, in %s, and the log has one line", async (permission, where, line) => {
  const { discord, daemon } = await discordTeam(answers("Here it is."));
  discord.deny(discord.general, discord.bots[0], permission);
  discord.mention(discord.owner, "intent: plan\nscope: Show me");
  await discord.shows(/Here it is/, where === "dm" ? discord.dmOf(discord.bots[0], discord.owner) : discord.general);
  expect(daemon.notices).toEqual([expect.stringMatching(line)]);
});
