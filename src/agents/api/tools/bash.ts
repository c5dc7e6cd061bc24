import { z } from "zod";
import { defineTool, worktreeOf } from "./tool.ts";

const KEPT_BYTES = 256 * 1024;

export const bash = defineTool({
  description: "Run a command in a new shell at the repository root. Nothing outlives it.",
  input: z.object({ command: z.string() }),
  mayChange: "maybe",
  async run({ command }, context) {
    if (command.includes("\0")) throw new Error("A command cannot hold a NUL character.");
    const { host, task } = context.step;
    const seconds = host.config.limits.command_seconds;
    const { ended, exitCode, output } = await host.shell.run({
      command,
      cwd: worktreeOf(context).dir,
      access: task.access,
      timeoutMs: seconds * 1000,
      maxBytes: KEPT_BYTES,
      signal: host.signal,
    });
    const endings = { exited: `exit ${exitCode}`, killed: "killed", timed_out: `timed out after ${seconds} s` };
    const ending = ended === "exited" && exitCode === 0 && output.trim() ? "" : `\n[${endings[ended]}]`;
    return output.trim() ? output.trimEnd() + ending : ending.trim();
  },
});
