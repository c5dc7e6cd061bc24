import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { submit } from "../src/scripted/by-step.ts";
import { until } from "../test/support/discord-server.ts";
import { discordProject, sprintOf } from "../test/support/discord-team.ts";
import { makeRepo } from "../test/support/git.ts";
import { fillHistory } from "../test/support/history.ts";
import { SMALL_FILES } from "../test/support/small-project.ts";
import { type Figure, median } from "./figure.ts";

/**
 * The built daemon, as its own process, against the loopback Discord and a scripted model. Linux only.
 * - Receipt: from the gateway's sending of a DM to the REST server's storing of the reply. Messages are 1.1 s apart,
 *   which keeps them inside the channel's rate limit.
 * - Replies by size: from the same moment to the first sight of the answer, the median of 5 after one that warms up, with
 *   the channel's rate limit lifted. The workspaces are those of bench/commands.ts. Free text includes the parser's
 *   step, answered at once. `do:` is timed once, to its progress message. On the usual workspace, `status ID` is
 *   repeated after 600 more answers, which shows whether the daemon slows as it ages.
 * - Messages: all that the bots create, from the start to the sprint's report, the relay channel's included.
 * - Idle, with 1,000 finished requests in the store: VmRSS 30 s after a status answer, and CPU time over the next two
 *   minutes, which hold the gateway's heartbeats. The others are measured meanwhile.
 */

const SETTLE_MS = 30_000;
const IDLE_MS = 120_000;
const MANUAL = { sprint: { start_mode: "manual_daily" } };
const SIZES = [
  { name: "empty", requests: 0, files: 0 },
  { name: "usual", requests: 1_000, files: 5_000 },
  { name: "large", requests: 10_000, files: 50_000 },
];

export async function run(): Promise<Figure[]> {
  const idlers = [await idler(1), await idler(8)];
  const idling = Promise.all(idlers.map((measure) => measure()));
  const figures = [...(await receipts()), await sprintMessages()];
  for (const size of SIZES) figures.push(...(await replies(size)));
  return [...figures, ...(await idling).flat()];
}

async function replies({ name, requests, files }): Promise<Figure[]> {
  const sources = Array.from({ length: files }, (_, n) => [`src/${n % 250}/file-${n}.js`, `export const n = ${n};\n`]);
  const { discord, project, ready } = await discordProject(
    { parser: [submit({ action: "status" })] },
    {
      windowMs: 0,
      repo: makeRepo({ ...SMALL_FILES, ...Object.fromEntries(sources) }),
      config: ({ crew }) => ({ ...MANUAL, allowed_role_ids: [crew.id] }),
    },
  );
  const history = requests > 0 ? await fillHistory(project, requests) : undefined;
  const { child, done } = project.start("run");
  await ready();
  let count = 0;
  /** One person may send only 20 messages a minute, so each comes from another. */
  async function timeTo(text: string, answer = /^(?!Got it)/): Promise<number> {
    // The bot may make only 50 requests a second.
    await sleep(50);
    const { id, at } = discord.mention(discord.join(), text.replace("NUMBER", String(++count)));
    const reply = await until(() => discord.fromBots().findLast((one) => one.message_reference?.message_id === id));
    const shown = await until(() => reply.versions.find(({ content }) => answer.test(content)));
    if (shown.content.startsWith("⚠️")) throw new Error(shown.content);
    return shown.at - at;
  }
  const figures: Figure[] = [];
  async function time(label: string, text = label, answer?: RegExp): Promise<void> {
    const times = [];
    for (let run = 0; run <= 5; run++) times.push(await timeTo(text, answer));
    figures.push({ name: `${label}, ${name}`, value: median(times.slice(1)), unit: "ms" });
  }

  await time("receipt", "backlog add Item NUMBER", /^/);
  await time("backlog add", "backlog add Item NUMBER");
  for (const phrase of ["status", "backlog", "list", "cost", "report"]) await time(phrase);
  const id = history?.id ?? project.query("SELECT id FROM backlog")[0].id;
  await time("status ID", `status ${id}`);
  await time("free text", "how are things");
  if (name === "usual") {
    for (let more = 0; more < 600; more++) await discord.answerTo(discord.mention(discord.join(), "list"));
    await time("status ID after 600 more", `status ${id}`);
  }
  figures.push({ name: `do:, ${name}`, value: await timeTo("do: Greet"), unit: "ms" });
  child.kill("SIGTERM");
  await done;
  return figures;
}

async function receipts(): Promise<Figure[]> {
  const { discord, project, ready } = await discordProject({}, { config: MANUAL });
  project.start("run");
  await ready();
  async function timeTo(text: string): Promise<number> {
    await sleep(1_100);
    const { id, at } = discord.dm(discord.owner, text);
    return (await until(() => discord.fromBots().find((reply) => reply.message_reference?.message_id === id))).at - at;
  }
  const [requests, statuses] = [[], []];
  for (let number = 0; number < 9; number++) requests.push(await timeTo(`intent: implement\nscope: Item ${number}`));
  for (let number = 0; number < 9; number++) statuses.push(await timeTo("status"));
  return [
    { name: "Receipt, median of 9", value: median(requests), unit: "ms", target: { atMost: 100 } },
    { name: "Receipt, slowest of 9", value: Math.max(...requests), unit: "ms", target: { atMost: 100 } },
    { name: "Status answer, median of 9", value: median(statuses), unit: "ms" },
    {
      name: "Model calls for those",
      value: project.server.calls.length,
      unit: "calls",
      baseline: 9,
      target: { atMost: 0 },
    },
  ];
}

async function sprintMessages(): Promise<Figure> {
  const { discord, project, ready } = await discordProject(sprintOf(5));
  project.start("run");
  await ready();
  discord.dm(discord.owner, "start sprint\nmilestone: Take notes");
  await discord.press(discord.owner, await discord.shows(/Plan: /), "Confirm");
  await discord.shows(/✅[\s\S]*model steps/, discord.relay);
  await until(() => project.query("SELECT id FROM outbox WHERE status = 'pending'").length === 0);
  const value = discord.fromBots().length;
  return { name: "New messages, 5-todo sprint", value, unit: "messages", baseline: 70, target: { atMost: 15 } };
}

/** Starts a daemon, and returns what measures it. */
async function idler(bots: number): Promise<() => Promise<Figure[]>> {
  const { discord, project, ready } = await discordProject({}, { bots });
  await fillHistory(project, 1_000);
  const { child, done } = project.start("run");
  await ready();
  await discord.answerTo(discord.dm(discord.owner, "status"));
  const read = (name: string) => readFileSync(`/proc/${child.pid}/${name}`, "utf8");
  // User and system time, in ticks of 10 ms.
  const cpuMs = () =>
    read("stat")
      .split(") ")[1]
      .split(" ")
      .slice(11, 13)
      .reduce((sum, ticks) => sum + 10 * Number(ticks), 0);
  return async () => {
    await sleep(SETTLE_MS);
    const rss = Number(/VmRSS:\s+(\d+)/.exec(read("status"))[1]) / 1024;
    const before = cpuMs();
    await sleep(IDLE_MS);
    const cpu = (100 * (cpuMs() - before)) / IDLE_MS;
    child.kill("SIGTERM");
    await done;
    const label = bots === 1 ? "1 bot" : `${bots} bots`;
    return [
      { name: `Idle memory, ${label}`, value: rss, unit: "MiB", baseline: 650, target: { atMost: 130 } },
      { name: `Idle CPU, ${label}`, value: cpu, unit: "% of a core", baseline: 29, target: { atMost: 0.1 } },
    ];
  };
}
