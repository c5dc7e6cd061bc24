import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { configSchema } from "../src/config/schema.ts";
import { resolveWorkspace } from "../src/config/workspace.ts";
import { sandboxProblem } from "../src/sandbox/availability.ts";
import { openShell } from "../src/sandbox/shell.ts";
import { tempDir } from "../test/support/git.ts";
import { type Figure, timeOf } from "./figure.ts";

/** Each figure covers the whole call: the record, the start, the command and the clean-up. */
export async function run(): Promise<Figure[]> {
  const env = { PATH: process.env.PATH, HOME: tempDir() };
  const repository = join(env.HOME, "app");
  const workspace = resolveWorkspace({ cwd: repository, env });
  const cwd = join(workspace.stateDir, "worktrees", "one");
  for (const folder of [repository, cwd]) mkdirSync(folder, { recursive: true });

  async function time(name: string, command: string, { enabled = true, runs = 25, ...more } = {}): Promise<Figure> {
    const settings = configSchema.parse({ sandbox: { enabled } }).sandbox;
    const shell = openShell({ settings, env, workspace, repository, readable: [] });
    const value = await timeOf(async () => {
      const result = await shell.run({
        command,
        cwd,
        access: "write",
        timeoutMs: 60_000,
        signal: new AbortController().signal,
        ...more,
      });
      if (result.exitCode !== 0) throw new Error(result.output);
    }, runs);
    await shell.close();
    return { name, value, unit: "ms" };
  }

  return [
    await time("`true`, sandbox off", "true", { enabled: false }),
    await time("`true`, confined", "true"),
    await time("`true`, confined with registries", "true", { network: "registries" }),
    await time("1 GB on one line, confined", "head -c 1000000000 /dev/zero", { runs: 1 }),
    { name: "The check that the sandbox works", value: await timeOf(() => sandboxProblem(env)), unit: "ms" },
  ];
}
