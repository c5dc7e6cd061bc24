import type { Command } from "commander";
import { examples, invocationOf } from "../invocation.ts";

export function addWatch(program: Command): void {
  program
    .command("watch")
    .description("follow the running team live; with --json, one event a line")
    .addHelpText("after", examples("tightship watch", "tightship watch --json | jq .type"))
    .action(async (_flags, command: Command) => (await import("../run-watch.ts")).runWatch(invocationOf(command)));
}
