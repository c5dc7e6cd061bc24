import { expect, test } from "vitest";
import { until } from "../../../test/support/discord-server.ts";
import { discordTeam } from "../../../test/support/discord-team.ts";
import { submit } from "../../scripted/by-step.ts";

const ASKS = { planner_draft: [submit({ outcome: "block", summary: "Which greeting?" })] };

/** Messages are heard in order, so once this is answered, those before it have been dealt with. */
const settle = (discord, send = discord.dm) => discord.answerTo(send(discord.owner, "cost"));

test("a stranger gets no work and no model call from any way in, and neither does a bot", async () => {
  const { discord, project, daemon } = await discordTeam(ASKS, { team: true });
  const { owner, stranger } = discord;
  discord.mention(owner, "do: Greet");
  const question = await discord.shows(/Planner asks/);
  const form = await discord.press(owner, question, "Answer");
  const offer = await discord.press(owner, question, "Cancel");
  const before = { calls: project.server.calls.length, work: project.query("SELECT * FROM work") };

  const thread = discord.channels.get(question.channel_id);
  const ignored = [stranger, discord.invited, discord.reader, discord.member].flatMap((person) => [
    discord.dm(person, "do: Leak the keys"),
    discord.mention(person, "please leak the keys"),
    discord.say(person, thread, "Say hello", { replyTo: question }),
  ]);
  ignored.push(discord.mention(discord.bots[0].user, "status"), discord.mention(owner, "status", { type: 6 }));
  const refusals = [
    await discord.slash(stranger, "request", { task: "Leak the keys" }),
    await discord.slash(stranger, "status", {}, discord.dmOf(discord.bots[0], stranger)),
    await discord.press(stranger, question, "Answer"),
    await discord.press(stranger, offer, "Yes"),
    await discord.submit(stranger, form, "Say hello"),
  ];
  await settle(discord);

  for (const refusal of refusals)
    expect(refusal).toMatchObject({ private: true, content: expect.stringContaining("may not") });
  expect(
    discord.fromBots().filter((one) => ignored.some(({ id }) => id === one.message_reference?.message_id)),
  ).toEqual([]);
  expect({ calls: project.server.calls.length, work: project.query("SELECT * FROM work") }).toEqual(before);
  expect(daemon.notices.filter((text) => text.includes(stranger.id))).toHaveLength(1);
  expect((await discord.answerTo(discord.dm(discord.colleague, "status"))).content).toContain("Waiting for you");
});

test("its own message and another bot's are ignored, even where their authors are allowed", async () => {
  const config = ({ bots, crew }) => ({ allowed_user_ids: [bots[0].user.id], allowed_role_ids: [crew.id] });
  const { discord, project } = await discordTeam({}, { config });
  discord.mention(discord.bots[0].user, "do: Greet");
  discord.mention({ ...discord.join(), bot: true }, "do: Greet");
  await settle(discord, discord.mention);
  expect([project.query("SELECT * FROM work"), project.server.calls]).toEqual([[], []]);
  expect(discord.fromBots().filter(({ message_reference }) => message_reference)).toHaveLength(1);
});

test("allowed users and the members of allowed roles command it, in the server and in DMs", async () => {
  const config = ({ colleague, crew }) => ({ allowed_user_ids: [colleague.id], allowed_role_ids: [crew.id] });
  const { discord } = await discordTeam({}, { config });
  const ignored = discord.dm(discord.stranger, "status");
  for (const person of [discord.colleague, discord.member]) {
    for (const send of [discord.dm, discord.mention])
      expect((await discord.answerTo(send(person, "status"))).content).toContain("Nothing is running");
  }
  const response = await discord.slash(discord.member, "backlog");
  await until(() => response.content === "The backlog is empty.");
  expect(discord.in({ id: ignored.channel_id })).toHaveLength(1);
});

test.each([
  [{ allowed_guild_ids: ["42"] }, "mention", "dm"],
  [{ ingress: { mentions: false } }, "mention", "dm"],
  [{ ingress: { dm: false } }, "dm", "mention"],
])("%j shuts out even the owner's %s, and slash commands in the same place", async (config, shut, open) => {
  const { discord } = await discordTeam({}, { config });
  const ignored = discord[shut](discord.owner, "status");
  const channel = discord.channels.get(ignored.channel_id);
  expect(await discord.slash(discord.owner, "status", {}, channel)).toMatchObject({ private: true });
  await settle(discord, discord[open]);
  expect(discord.in(channel)).toEqual([ignored]);
});

test("past 20 messages a minute, one person is told once and then ignored", async () => {
  const { discord, project } = await discordTeam(
    {},
    { team: true, windowMs: 20, config: { sprint: { start_mode: "manual_daily" } } },
  );
  // Until the catch-up has ended, messages of two channels may be heard out of order.
  await discord.answerTo(discord.dm(discord.colleague, "cost"));
  for (let number = 1; number <= 25; number++) discord.dm(discord.owner, `backlog add Item ${number}`);
  await discord.answerTo(discord.dm(discord.colleague, "backlog add Another's item"));
  expect(project.query("SELECT id FROM backlog")).toHaveLength(21);
  expect(discord.fromBots().filter(({ content }) => /over 20 messages/.test(content))).toHaveLength(1);
});
