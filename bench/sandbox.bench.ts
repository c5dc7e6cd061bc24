import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, bench } from "vitest";
import { configSchema } from "../src/config/schema.ts";
import { resolveWorkspace } from "../src/config/workspace.ts";
import { sandboxProblem } from "../src/sandbox/availability.ts";
import { openShell } from "../src/sandbox/shell.ts";

const root = mkdtempSync(join(tmpdir(), "tightship-bench-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));
const env = { PATH: process.env.PATH, HOME: join(root, "home") };
const repository = join(env.HOME, "app");
const workspace = resolveWorkspace({ cwd: repository, env });
const cwd = join(workspace.stateDir, "worktrees", "one");
for (const folder of [repository, cwd]) mkdirSync(folder, { recursive: true });

function command(text, sandbox, more = {}) {
  const shell = openShell({
    settings: configSchema.parse({ sandbox }).sandbox,
    env,
    workspace,
    repository,
    readable: [],
  });
  const signal = new AbortController().signal;
  return async () => {
    const { exitCode, output } = await shell.run({
      command: text,
      cwd,
      access: "write",
      timeoutMs: 60_000,
      signal,
      ...more,
    });
    if (exitCode !== 0) throw new Error(output);
  };
}

const fifty = { iterations: 50, time: 0, throws: true };
bench("`true`, sandbox off", command("true", { enabled: false }), fifty);
bench("`true`, confined", command("true", {}), fifty);
bench("`true`, confined with registries", command("true", {}, { network: "registries" }), fifty);
bench("1 GB on one line, confined", command("head -c 1000000000 /dev/zero", {}), {
  ...fifty,
  iterations: 3,
  warmupIterations: 0,
});
bench("the check that the sandbox works", async () => void (await sandboxProblem(env)), fifty);
