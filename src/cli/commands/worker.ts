import { hostname } from "node:os";
import { type Command, InvalidArgumentError } from "commander";
import { timerDelay } from "../../timer-delay.ts";
import { oneLine } from "../../ui/text.ts";
import { examples, invocationOf } from "../invocation.ts";
import { untilSignal } from "../signals.ts";
import { count, positive, repeated } from "../work-flags.ts";

interface Flags {
  coordinator: string;
  name?: string;
  slots: number;
  backend?: string[];
  drain: number;
  privateNetwork?: boolean;
  sandbox: boolean;
}

function workerName(value: string): string {
  if (!/^[\w.-]{1,64}$/.test(value.trim()))
    throw new InvalidArgumentError("It must be up to 64 letters, digits, dots and dashes.");
  return value.trim();
}

export function addWorker(program: Command): void {
  program
    .command("worker")
    .description("run steps and gates for a coordinator on another machine")
    .option("--coordinator <url>", "where the coordinator serves its workers", "http://127.0.0.1:7433")
    .option("--name <name>", "what status calls this worker (default: the machine's name)", workerName)
    .option("--slots <n>", "how many jobs it runs at once", count, 2)
    .option("--backend <name>", "offer only this, such as codex, anthropic-api or none (repeatable)", repeated)
    .option("--drain <seconds>", "how long running jobs may take after SIGTERM", positive, 600)
    .option("--private-network", "allow http beyond this machine")
    .option("--no-sandbox", "run commands with your own access")
    .addHelpText("after", examples("tightship worker --coordinator https://team.internal:7433 --slots 4"))
    .action(async (flags: Flags, command: Command) => {
      const invocation = invocationOf(command);
      const { workspace, env } = invocation;
      (await import("../../cluster/temporal/sdk.ts")).requireSdk();
      const [{ coordinatorUrl }, { inspectMachine }, { runWorker }] = await Promise.all([
        import("../../cluster/worker/link.ts"),
        import("../../cluster/worker/machine.ts"),
        import("../../cluster/worker/run-worker.ts"),
      ]);
      const url = coordinatorUrl(flags.coordinator, flags.privateNetwork === true);
      const machine = await inspectMachine({
        ...{ workspace, env, name: flags.name ?? hostname() },
        sandbox: flags.sandbox,
        only: flags.backend?.map((backend) => backend.trim().toLowerCase()),
      });
      const say = (line: string) => invocation.say(oneLine(line, 400));
      const { name, backends, sandbox } = machine;
      say(`Worker ${name}: ${[...backends, "gates"].join(", ")}. The sandbox is ${sandbox.enabled ? "on" : "off"}.`);
      const drain = new AbortController();
      const drainMs = timerDelay(flags.drain * 1000);
      const running = runWorker({ machine, url, slots: flags.slots, drain: drain.signal, drainMs, say });
      if (await untilSignal(running)) drain.abort();
      await running;
      invocation.print({ stopped: true }, () => "Stopped.");
    });
}
