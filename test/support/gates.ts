import { onTestFinished } from "vitest";
import { configSchema } from "../../src/config/schema.ts";
import { resolveWorkspace } from "../../src/config/workspace.ts";
import { runGates } from "../../src/repo/gates.ts";
import { openShell } from "../../src/sandbox/shell.ts";
import { cloneOf } from "./clone.ts";
import { type Files, writeFiles } from "./git.ts";

/** A worktree whose set-up and gates run in a real shell, unconfined. `ran` lists every command that was started. */
export async function gatedWorktree(source: string | Files, commands: { setup?: string[]; gates?: string[] }) {
  const site = await cloneOf(source);
  const { repository, env, clone, base } = site;
  const workspace = resolveWorkspace({ cwd: repository, env });
  const settings = configSchema.parse({ sandbox: { enabled: false } }).sandbox;
  const shell = openShell({ settings, env, workspace, repository, readable: [clone.dir] });
  onTestFinished(() => shell.close());
  const ran: string[] = [];
  const worktree = await site.open();
  const options = {
    worktree,
    shell,
    setup: commands.setup ?? [],
    gates: (commands.gates ?? []).map((command) => ({ command, advisory: false })),
    timeoutMs: 60_000,
    signal: new AbortController().signal,
    onCommand: (command: string) => ran.push(command),
  };
  return {
    ...{ ...site, worktree, options, ran },
    /** As a developer would: writes files, then runs a command. */
    async develop(files: Files, command = "true") {
      writeFiles(worktree.dir, files);
      await shell.run({ ...options, command, cwd: worktree.dir, access: "write" });
    },
    /** Runs the gates, and adds the paths in which the gated tree differs from the base. */
    async gate(overrides: Partial<typeof options> = {}) {
      const gated = overrides.worktree ?? worktree;
      await gated.restore(await gated.snapshot());
      const { run, byProducts } = await runGates({ ...options, ...overrides });
      return { ...run, byProducts, paths: (await clone.changes(base, run.tree)).map(({ path }) => path) };
    },
  };
}
