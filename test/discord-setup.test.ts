import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startCli } from "./support/cli.ts";
import { discordProject } from "./support/discord-team.ts";
import { git, writeFiles } from "./support/git.ts";

const FILE = "discord_agents_config.yaml";

test("init --discord takes a new user from a token to a set-up that doctor passes", async () => {
  const { discord, project } = await discordProject();
  const [{ token, user }] = discord.bots;
  rmSync(project.root, { recursive: true });
  const init = (input) => startCli(["init", "--discord"], { cwd: project.repo, env: project.env, input }).done;
  expect(await init("")).toMatchObject({ code: 2, stderr: expect.stringContaining("New Application") });
  expect(await init("wrong.token\n")).toMatchObject({ code: 2, stderr: expect.stringContaining("refused the token") });

  const { stdout } = await init(`Bot ${token}\r\n`);
  expect(stdout).toContain(`client_id=${user.id}&scope=bot+applications.commands&permissions=309237746688`);
  expect(stdout).toContain("#tightship in Acme");
  expect(stdout).not.toContain(token);
  expect(readFileSync(join(project.root, ".env"), "utf8")).toBe(`TIGHTSHIP_DISCORD_TOKEN=${token}\n`);
  expect(statSync(join(project.root, ".env")).mode & 0o777).toBe(0o600);
  expect(git(project.repo, "status", "--porcelain", "--untracked-files=all")).not.toMatch(/\.env|discord_agents/);

  const { checks } = (await project.run("doctor", "--json")).json;
  expect(checks.slice(-4).map(({ name, ok }) => `${name} ${ok}`)).toEqual([
    "discord true",
    "bot true",
    "intents true",
    "channel true",
  ]);
});

test("placeholders stop the start, init --discord fills them in, and doctor names what is missing", async () => {
  const { discord, project } = await discordProject({}, { bots: 2, readsContent: false });
  const agent = (role, variable, last) =>
    `  ${role}: {name: ${role}, token_env: ${variable}, bot_id: "11111111111111111${last}"} # ${role}\n`;
  const agents = agent("orchestrator", "BOT_0", 2) + agent("planner", "BOT_1", 3) + agent("qa", "UNSET", 4);
  writeFiles(project.root, {
    [FILE]: `relay_channel_id: "111111111111111111"\nreport_channel_id: 111111111111111111\nagents:\n${agents}`,
  });
  expect(await project.run("start")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/:1: relay_channel_id is a placeholder/),
  });

  await project.run(
    "init",
    "--discord",
    "--channel",
    `https://discord.com/channels/${discord.guild.id}/${discord.general.id}`,
  );
  expect(readFileSync(join(project.root, FILE), "utf8")).toContain(`bot_id: "${discord.bots[1].user.id}"} # planner`);
  discord.deny(discord.general, discord.bots[0], "AttachFiles");
  discord.deny(discord.general, discord.bots[1], "ViewChannel");
  const { checks } = (await project.run("doctor", "--json")).json;
  expect(checks.filter(({ ok }) => !ok).map(({ detail }) => detail)).toEqual([
    expect.stringMatching(/^Message Content Intent is off/),
    expect.stringMatching(/^bot0 lacks AttachFiles in #general/),
    expect.stringMatching(/^bot1 cannot see the channel/),
    expect.stringMatching(/^UNSET is not set/),
  ]);
  expect(discord.counts.identifies).toBe(0);
});
