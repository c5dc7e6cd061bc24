import { expect, test } from "vitest";
import { until } from "../../../test/support/discord-server.ts";
import { discordTeam, sprintOf } from "../../../test/support/discord-team.ts";
import { git, writeFiles } from "../../../test/support/git.ts";
import { inTurn, todo } from "../../../test/support/small-project.ts";
import { submit } from "../../scripted/by-step.ts";
import { listWork } from "../../store/work.ts";

const MANUAL = { config: { sprint: { start_mode: "manual_daily" } } };
const question = (summary) => submit({ outcome: "block", summary });
const DONE = /✅[\s\S]*model step/;

test("a mention of several bots is one request, whose question the role's bot asks in its thread", async () => {
  const planner_draft = inTurn([question("Which greeting, @everyone?")], [submit({ todos: [todo()] })]);
  const { discord, project } = await discordTeam({ planner_draft }, { bots: 8, relayTransport: "discord" });
  const { owner, bots } = discord;
  const asked = discord.say(
    owner,
    discord.general,
    `${bots.map(({ user }) => `<@${user.id}>`).join(" ")} do: Greet @here`,
  );
  const asking = await discord.shows(/Planner asks/);
  const card = await discord.answerTo(asked);
  expect(asking).toMatchObject({ channel_id: card.id, author: bots[2].user, pings: [owner.id] });

  const thread = discord.channels.get(card.id);
  discord.say(owner, thread, `<@${discord.colleague.id}> what do you think?`);
  discord.say(owner, thread, "Say hello world");
  await discord.shows(DONE, thread);
  expect(project.query("SELECT title, status FROM work")).toEqual([{ title: "Greet @here", status: "completed" }]);
  const sent = project.server.calls.findLast(({ step }) => step === "planner_draft").text;
  expect([sent.includes("Say hello world"), sent.includes("what do you think")]).toEqual([true, false]);
  expect(asking.components).toEqual([]);
  const envelope = await discord.shows(/step: qa_validation[\s\S]*evidence: Read the file/, discord.relay);
  expect(envelope.author).toBe(bots[6].user);
  expect(new Set(discord.fromBots().flatMap(({ pings }) => pings))).toEqual(new Set([owner.id]));
});

test("free text is read by one small call, enters the backlog, and is followed into its sprint", async () => {
  const { discord, project, daemon } = await discordTeam({
    parser: [submit({ action: "request", summary: "Other words" })],
  });
  const card = await discord.answerTo(discord.dm(discord.owner, `인사말을 고쳐줘 ${discord.bots[0].token}`));
  const report = await discord.shows(DONE, { id: card.channel_id });
  expect(card.versions.map(({ content }) => content).join()).toMatch(
    /`b-\w+`\nIt is in the backlog, and a sprint starts in a few seconds/,
  );
  expect(report.message_reference.message_id).toBe(card.id);

  const [call] = project.server.calls;
  expect(call).toMatchObject({ step: "parser", tools: ["submit"] });
  expect(call.usage.input).toBeLessThan(1_200);
  expect(project.query("SELECT role FROM ledger WHERE step = 'parser'")).toEqual([{ role: "parser" }]);
  expect(listWork(daemon.runtime.store).map(({ kind }) => kind)).toEqual(["sprint"]);
  expect(project.query("SELECT item ->> 'title' AS title, status FROM backlog")).toEqual([
    { title: "인사말을 고쳐줘 [bot token]", status: "done" },
  ]);
});

test("the parser can neither name work that it was not shown nor cancel any, and the day cap binds it", async () => {
  let reading = {};
  const { discord, project } = await discordTeam({
    planner_draft: [question("Which?")],
    parser: () => submit(reading),
  });
  const answer = async (text) => discord.answerTo(discord.dm(discord.owner, text));
  await answer("do: Greet");
  await discord.shows(/Planner asks/);
  const [{ id }] = project.query("SELECT id FROM work");

  reading = { action: "stop", id: "r-zzzzzz" };
  expect((await answer("never mind that")).content).toMatch(/cannot tell/);
  reading = { action: "stop", id };
  const offer = await answer("never mind the greeting");
  expect(project.query("SELECT status FROM work WHERE kind = 'request'")).toEqual([{ status: "blocked" }]);
  await discord.press(discord.owner, offer, "Yes, cancel");
  await discord.shows(/🚫[\s\S]*model step/);

  const calls = project.server.calls.length;
  project.configure({
    models: { mid: project.server.calls[0].model.replace(/^/, "anthropic/") },
    sandbox: { enabled: false },
    caps: { day: 0 },
  });
  expect((await answer("how is it going")).content).toMatch(/nothing was done\. Stopped at the day cap/);
  for (const phrase of [
    "status",
    "status sprint",
    "status backlog",
    `status request_id:${id}`,
    "cost",
    "list",
    "help",
    "report",
  ])
    expect((await answer(phrase)).content).not.toMatch(/⚠️/);
  expect(project.server.calls).toHaveLength(calls);
});

test("a repeated request is a duplicate while it is open, and reopens it when it is blocked", async () => {
  const planner_draft = inTurn([question("For whom?")], [submit({ document: "Step one." })]);
  const { discord, project } = await discordTeam({ planner_draft }, MANUAL);
  const answer = async (text, send = discord.dm) => (await discord.answerTo(send(discord.owner, text))).content;
  expect(await answer("intent: implement\nscope: Add a flag")).toMatch(/until you say `start sprint`/);
  expect(await answer("INTENT: implement\nscope: add a  flag.\nPlease")).toMatch(/asked for that already/);
  const items = project.query("SELECT id FROM backlog");
  expect(items).toHaveLength(1);
  expect(await answer(`report ${items[0].id}`)).toMatch(/It is in the backlog/);

  await answer("intent: plan\nscope: Add a flag");
  await discord.shows(/Planner asks/);
  expect(await answer("intent: plan\nscope: Add a flag\nFor admins")).toMatch(/It goes on/);
  await discord.shows(/Step one\./);
  expect(project.query("SELECT status FROM work")).toEqual([{ status: "completed" }]);
  expect(project.server.calls.at(-1).text).toMatch(/Change no code[\s\S]*For admins/);
});

test("a plan is changed through its form, its old button is out of date, and a request during the sprint joins it", async () => {
  const { discord, project } = await discordTeam(sprintOf(1));
  const { owner } = discord;
  await discord.slash(owner, "sprint start", { milestone: "Take notes", requirements: "One; Two" });
  const first = await discord.shows(/Plan:/);
  const { components } = first;
  await discord.submit(owner, await discord.press(owner, first, "Ask for changes"), "Make it shorter");
  const second = await until(() => discord.fromBots().find((one) => one !== first && /Plan:/.test(one.content)));
  expect(project.server.calls.at(-1).text).toContain("Make it shorter");

  const stale = await discord.press(owner, first, "Confirm", components);
  await until(() => /out of date/.test(stale.content));
  expect(project.steps()).not.toContain("developer_build");
  expect((await discord.answerTo(discord.mention(owner, "scope: Also date them"))).content).toMatch(/next checkpoint/);
  discord.say(owner, discord.channels.get(second.channel_id), "LGTM");
  await until(() =>
    project.server.calls.some(({ step, text }) => step.startsWith("planner") && text.includes("3. Also date them")),
  );
});

test("two todos' questions are asked while the sprint runs, and each answer reaches its own", async () => {
  const { developer_build, planner_draft } = sprintOf(2);
  const asksFirst = (call) =>
    /Use (red|blue)/.test(call.text) ? developer_build(call) : question(`Colour ${call.work.at(-1)}?`);
  const { discord, project } = await discordTeam({
    planner_draft,
    developer_build: asksFirst,
    developer_revision: asksFirst,
  });
  const { owner } = discord;
  discord.mention(owner, "start sprint Take notes");
  await discord.press(owner, await discord.shows(/Plan:/), "Confirm");
  const [one, two] = [await discord.shows(/Developer asks.*todo 1/), await discord.shows(/Developer asks.*todo 2/)];
  const thread = discord.channels.get(one.channel_id);
  expect((await discord.answerTo(discord.say(owner, thread, "Use green"))).content).toMatch(/Several questions/);
  discord.say(owner, thread, "Use blue", { replyTo: two });
  await discord.submit(owner, await discord.press(owner, one, "Answer"), "Use red");
  await discord.shows(DONE, thread);
  const told = (number) =>
    project.server.calls.filter(({ work, step }) => /^dev/.test(step) && work.endsWith(`t${number}`)).at(-1).text;
  expect([1, 2].map((number) => told(number).match(/Use (red|blue|green)/g)[0])).toEqual(["Use red", "Use blue"]);
  expect(discord.fromBots().filter(({ content }) => /asks\*\*/.test(content))).toHaveLength(2);
});

test("a button raises the cap that stopped a request", async () => {
  const { discord, project } = await discordTeam();
  const card = await discord.slash(discord.owner, "request", {
    task: "Greet",
    cap: 0.001,
    file: ["spec.txt", "Be polite."],
  });
  const stop = await discord.shows(/over the request cap[\s\S]*`resume r-\w+ --stance frugal`/, { id: card.id });
  expect(project.server.calls).toEqual([]);
  await discord.press(discord.owner, stop, "Raise cap to $1.");
  await until(() => /^✅[\s\S]* of \$1\./.test(card.content));
  expect(project.server.calls[0].text).toContain("Be polite.");
});

test("attachments past the limit are refused unfetched, and a message that Discord made a file is read", async () => {
  const { discord, project } = await discordTeam({}, MANUAL);
  const answer = async (text, files) => (await discord.answerTo(discord.dm(discord.owner, text, { files }))).content;
  expect(await answer("do: Greet", { "big.bin": Buffer.alloc((8 << 20) + 1) })).toMatch(
    /big\.bin is larger than 8 MiB/,
  );
  expect(await answer("", { "photo.png": "x" })).toMatch(/what you want done with it/);
  expect(await answer("", { "message.txt": `scope: A long one\n${"word ".repeat(900)}` })).toMatch(/A long one/);
  expect(project.query("SELECT id FROM work")).toEqual([]);
});

test("without the Message Content intent, a bare reply in a thread is told how to be heard", async () => {
  const { discord } = await discordTeam({ planner_draft: [question("Which?")] }, { readsContent: false });
  discord.mention(discord.owner, "do: Greet");
  const thread = discord.channels.get((await discord.shows(/Planner asks/)).channel_id);
  expect((await discord.answerTo(discord.say(discord.owner, thread, "That one"))).content).toMatch(/Mention me/);
});

test("a review of a range answers with its findings, and the whole as a file", async () => {
  const findings = [
    { path: "greet.js", quote: "greet(nobody);", severity: "high", message: "nobody is *not* defined." },
  ];
  const lenses = ["lens_correctness", "lens_security", "lens_coverage", "lens_description", "arbiter"];
  const { discord, project } = await discordTeam(
    Object.fromEntries(lenses.map((step) => [step, [submit({ findings })]])),
  );
  writeFiles(project.repo, { "greet.js": "greet(nobody);\n" });
  git(project.repo, "add", "greet.js");
  git(project.repo, "commit", "-m", "Greet");
  const card = await discord.slash(discord.owner, "review", { target: "HEAD~1..HEAD" });
  const { content, attachments } = await discord.shows(DONE, { id: card.id });
  expect(content).toContain("- **high** greet.js:1: nobody is \\*not\\* defined.");
  expect(attachments[0].text).toContain("greet(nobody)");
});
