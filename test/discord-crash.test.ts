import { expect, test } from "vitest";
import { submit } from "../src/scripted/by-step.ts";
import type { startCli } from "./support/cli.ts";
import { until } from "./support/discord-server.ts";
import { discordProject } from "./support/discord-team.ts";

test("kill -9 at the receipt, in the parser's step and at the report leaves one request and one of each message", async () => {
  let daemon: ReturnType<typeof startCli>;
  const kill = async () => {
    daemon.child.kill("SIGKILL");
    await daemon.done;
  };
  let parses = 0;
  const parser = async () => {
    if (++parses === 1) await kill();
    return submit({ action: "question" });
  };
  const { discord, project, ready } = await discordProject(
    { parser, planner_draft: [submit({ document: "Because." })] },
    { windowMs: 200 },
  );
  const channel = discord.dmOf(discord.bots[0], discord.owner);
  const when = new RegExp(`POST /channels/${channel.id}/messages$`);
  // Discord has forgotten the nonce by the time that the daemon is back.
  const forget = () => discord.messages.map((message) => delete message.nonce);

  daemon = project.start("run");
  await ready();
  discord.faults.push({ when, after: true, meanwhile: kill });
  discord.dm(discord.owner, "", { files: { "message.txt": "why is it so" } });
  for (const last of [false, true]) {
    await daemon.done;
    forget();
    if (last) discord.faults.push({ when, after: true, meanwhile: kill });
    daemon = project.start("run");
  }
  await daemon.done;
  forget();
  daemon = project.start("run");
  await discord.answerTo(discord.dm(discord.owner, "cost"));
  await until(() => discord.in(channel)[1].content.startsWith("✅"));

  expect(project.query("SELECT kind, status FROM work ORDER BY seq")).toEqual([
    { kind: "parse", status: "completed" },
    { kind: "request", status: "completed" },
  ]);
  const said = discord.fromBots().filter(({ channel_id }) => channel_id === channel.id);
  expect(said.map(({ content }) => /Because|Today|of \$5\.00/.exec(content)?.[0])).toEqual([
    "of $5.00",
    "Because",
    "Today",
  ]);
});

test("the daemon stops while discord.js is between attempts to reconnect", async () => {
  const { discord, project, ready } = await discordProject();
  const daemon = project.start("run");
  await ready();
  discord.goDown();
  await project.run("stop");
  expect((await daemon.done).code).toBe(0);
});
