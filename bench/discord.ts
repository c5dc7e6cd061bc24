import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openStore } from "../src/store/database.ts";
import { loadWork, saveWork } from "../src/store/work.ts";
import { standingOf } from "../src/workflow/machines.ts";
import { until } from "../test/support/discord-server.ts";
import { discordProject, sprintOf } from "../test/support/discord-team.ts";
import { type Figure, median } from "./figure.ts";

/**
 * The built daemon, as its own process, against the loopback Discord and a scripted model. Linux only.
 * - Receipt: from the gateway's sending of a DM to the REST server's storing of the reply. Messages are 1.1 s apart,
 *   which keeps them inside the channel's rate limit.
 * - Messages: all that the bots create, from the start to the sprint's report, the relay channel's included.
 * - Idle, with 1,000 finished requests in the store: VmRSS 30 s after a status answer, and CPU time over the next two
 *   minutes, which hold the gateway's heartbeats.
 */

const SETTLE_MS = 30_000;
const IDLE_MS = 120_000;
const MANUAL = { sprint: { start_mode: "manual_daily" } };

export async function run(): Promise<Figure[]> {
  const [one, eight] = await Promise.all([idle(1), idle(8)]);
  return [...(await receipts()), await sprintMessages(), ...one, ...eight];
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

async function idle(bots: number): Promise<Figure[]> {
  const { discord, project, ready } = await discordProject({}, { bots });
  const { id } = (await project.do("Greet")).json;
  const store = openStore(join(project.root, ".teams_runtime", "tightship.db"));
  const request = loadWork(store, id);
  store.transaction(() => {
    for (let number = 1; number < 1_000; number++)
      saveWork(store, { ...request, id: `r-${number}` }, standingOf(request), { type: "created" }, Date.now());
  });
  store.close();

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
}
