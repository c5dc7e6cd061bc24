import { type Command, Option } from "commander";
import { INTERNAL_ROLES, ROLES } from "../../workflow/vocabulary.ts";
import type { DaemonSettings } from "../daemon-control.ts";
import { examples, type Invocation, invocationOf } from "../invocation.ts";
import { oneOf, runOptionsOf, withWorkFlags } from "../work-flags.ts";

interface Flags {
  agent?: string;
  relayTransport?: DaemonSettings["relayTransport"];
  detached?: string;
}

const AGENTS = [...ROLES, ...INTERNAL_ROLES];

function starter(program: Command, name: string, description: string, example: string): Command {
  return withWorkFlags(program.command(name))
    .description(description)
    .option("--agent <role>", "let this role work again", oneOf(AGENTS))
    .option(
      "--relay-transport <mode>",
      "post hand-offs to Discord whole (discord) or in summary (internal)",
      oneOf(["internal", "discord"]),
    )
    .addHelpText("after", `\nThe work flags apply to the work that the daemon starts by itself.\n${examples(example)}`);
}

/** Flags that are not given stay as the daemon that is being replaced had them. */
async function settingsOf(command: Command, earlier?: DaemonSettings): Promise<DaemonSettings> {
  const { mergeOptions } = await import("../../workflow/run-options.ts");
  const relayTransport = command.opts<Flags>().relayTransport ?? earlier?.relayTransport ?? "internal";
  return { relayTransport, options: mergeOptions(earlier?.options ?? {}, runOptionsOf(command)) };
}

async function setPaused(invocation: Invocation, role: string, paused: boolean): Promise<string[]> {
  return (await (await import("../follow.ts")).tell(invocation, { type: "pause", role, paused })).notes;
}

async function start(command: Command, replace: boolean): Promise<void> {
  const invocation = invocationOf(command);
  const { agent } = command.opts<Flags>();
  const { workspace } = invocation;
  const [{ startDaemon, stopDaemon, logFolder }, { findWriter }] = await Promise.all([
    import("../daemon-control.ts"),
    import("../../coordinator/wire.ts"),
  ]);
  const running = await findWriter(workspace);
  // A config that the new daemon would refuse must not cost the owner the one that is running.
  if (replace) await (await import("../../coordinator/settings.ts")).loadSettings(workspace, invocation.env);
  if (agent && running && !running.daemon) {
    const notes = await setPaused(invocation, agent, false);
    return invocation.print({ pid: running.pid }, () => notes.join("\n"));
  }
  const earlier = replace && !agent ? await stopDaemon(workspace) : undefined;
  const { pid } =
    agent && running?.daemon ? running : await startDaemon(invocation, await settingsOf(command, earlier?.daemon));
  if (agent && replace) await setPaused(invocation, agent, true);
  const notes = agent ? await setPaused(invocation, agent, false) : [];
  invocation.print({ pid, logs: logFolder(workspace) }, () =>
    [`The daemon is running, as process ${pid}. Its log is in ${logFolder(workspace)}.`, ...notes].join("\n"),
  );
}

export function addDaemon(program: Command): void {
  starter(program, "run", "run the team in this terminal: scheduled sprints, goals and Discord", "tightship run")
    .addOption(new Option("--detached <settings>").hideHelp())
    .action(async ({ agent, detached }: Flags, command: Command) => {
      const invocation = invocationOf(command);
      if (agent) await setPaused(invocation, agent, false);
      const settings = detached ? JSON.parse(detached) : await settingsOf(command);
      await (await import("../run-daemon.ts")).runDaemon(invocation, settings, detached !== undefined);
    });
  starter(program, "start", "the same in the background", "tightship start --stance frugal").action((_flags, command) =>
    start(command, false),
  );
  program
    .command("stop")
    .description("stop the daemon; unfinished work goes on at its next start")
    .option("--agent <role>", "pause only this role", oneOf(AGENTS))
    .addHelpText("after", examples("tightship stop", "tightship stop --agent developer"))
    .action(async ({ agent }: Flags, command: Command) => {
      const invocation = invocationOf(command);
      if (agent) {
        const notes = await setPaused(invocation, agent, true);
        return invocation.print({ paused: agent }, () => notes.join("\n"));
      }
      const stopped = await (await import("../daemon-control.ts")).stopDaemon(invocation.workspace);
      invocation.print({ stopped: stopped !== undefined }, () =>
        stopped ? "Stopped. Unfinished work goes on at the next start." : "The daemon is not running.",
      );
    });
  starter(
    program,
    "restart",
    "stop the daemon and start it again, with the flags that it had",
    "tightship restart",
  ).action((_flags, command) => start(command, true));
}
