import { onTestFinished } from "vitest";
import { attachChannels } from "../../src/channels/attach.ts";
import { ensureWorkspace, resolveWorkspace } from "../../src/config/workspace.ts";
import { openCoordinator } from "../../src/coordinator/coordinator.ts";
import { submit } from "../../src/scripted/by-step.ts";
import { MODEL } from "./cli.ts";
import { startDiscord, until } from "./discord-server.ts";
import { makeRepo, writeFiles } from "./git.ts";
import { SMALL_FILES, smallProject, todo, write } from "./small-project.ts";

const SPEAKERS = ["orchestrator", "research", "planner", "designer", "architect", "developer", "qa"];

/** The steps of a sprint with that many independent todos. */
export function sprintOf(count) {
  const todos = Array.from({ length: count }, (_, index) =>
    todo({ title: `Write note ${index + 1}`, files: [`note${index + 1}.txt`] }),
  );
  return {
    planner_draft: [submit({ summary: "One note a todo.", todos })],
    developer_build: (call) =>
      call.turn === 0 ? write(`note${call.work.at(-1)}.txt`, "noted\n") : submit({ summary: "Write a note" }),
  };
}

/** A small project whose workspace is set up for a loopback Discord. Its daemon is yet to be started. */
export async function discordProject(
  steps = {},
  { config = {}, file = {}, env, repo = makeRepo(SMALL_FILES), ...options } = {},
) {
  const discord = await startDiscord(options);
  const settings = typeof config === "function" ? config(discord) : config;
  const base = { models: { mid: MODEL }, sandbox: { enabled: false } };
  const project = await smallProject(steps, {
    repo,
    env: { ...discord.env, ...env },
    config: { ...base, ...settings },
  });
  const entry = (index) => ({ token_env: `BOT_${index}`, bot_id: discord.bots[index].user.id });
  const agents = Object.fromEntries(SPEAKERS.slice(0, discord.bots.length).map((role, index) => [role, entry(index)]));
  const internal_agents = discord.bots.length > SPEAKERS.length ? { sourcer: entry(SPEAKERS.length) } : {};
  const content = { relay_channel_id: discord.relay.id, agents, internal_agents, ...file };
  writeFiles(project.root, { "discord_agents_config.yaml": JSON.stringify(content) });
  const ready = (bots = discord.bots.length) =>
    until(() => discord.connected() === bots && discord.bots[0].commands.length > 0);

  /** The daemon's coordinator and channels, in this process. */
  async function serve({ relayTransport = "internal", wait = true } = {}) {
    const workspace = resolveWorkspace({ cwd: project.repo, env: project.env });
    ensureWorkspace(workspace);
    const notices = [];
    const coordinator = await openCoordinator({
      ...{ workspace, env: project.env, onFault: (error) => discord.violations.push(error) },
      daemon: { options: {}, cwd: project.repo, relayTransport, errors: () => [], stop() {} },
      attach(commander) {
        commander.runtime.subscribe((update) => update.type === "notice" && notices.push(update.text));
        return attachChannels(commander);
      },
    });
    let closed: Promise<void> | undefined;
    const close = () => (closed ??= coordinator.close());
    onTestFinished(close);
    if (wait) await ready();
    return { ...coordinator, close, notices };
  }
  return { discord, project, serve, ready };
}

export async function discordTeam(steps, options) {
  const team = await discordProject(steps, { windowMs: 200, ...options });
  return { ...team, daemon: await team.serve(options) };
}
