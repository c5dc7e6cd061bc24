import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { loadAgent } from "../../src/agents/backends.ts";
import { configSchema } from "../../src/config/schema.ts";
import { resolveWorkspace } from "../../src/config/workspace.ts";
import { openClone } from "../../src/repo/clone.ts";
import { openWorktree } from "../../src/repo/worktree.ts";
import { personaFor } from "../../src/roles/personas.ts";
import { openShell } from "../../src/sandbox/shell.ts";
import { startScriptedServer } from "../../src/scripted/server.ts";
import { acceptor } from "../../src/steps/accept.ts";
import { JobError } from "../../src/workflow/failure.ts";
import { buildSchema } from "../../src/workflow/results.ts";
import { memoryLedger, modelOf } from "../support/agent-host.ts";
import { git, makeRepo } from "../support/git.ts";
import { DIALECTS } from "./dialects.ts";
import { machine, sumUsage } from "./machine.ts";

/**
 * A developer's session on a real CLI, in a sandboxed worktree and against the scripted server. The answers that are
 * pushed to `answers` are given in order, and the last one repeats.
 */
export async function cliSession(cli, { answers = [], files = { "a.txt": "one\n" }, config = {} } = {}) {
  let next = 0;
  const server = await startScriptedServer({ script: () => answers[Math.min(next++, answers.length - 1)] });
  onTestFinished(() => server.close());
  const { env: machineEnv, outbound } = await machine();
  const env = { ...machineEnv, ...server.env };

  const repository = makeRepo(files);
  const workspace = resolveWorkspace({ cwd: repository, env });
  const clone = await openClone({ repository, stateDir: workspace.stateDir, env });
  const base = git(repository, "rev-parse", "HEAD");
  await clone.fetch(base, "R1");
  const tree = await clone.treeOf(base);
  const worktree = await openWorktree({ clone, name: "R1-build", base, tree, byProducts: [], copy: [] });
  const scratch = join(workspace.stateDir, "scratch/R1/build");
  mkdirSync(scratch, { recursive: true });

  const { journal, entries } = memoryLedger();
  const ledger = new Map();
  const cap = { calls: Number.POSITIVE_INFINITY };
  const budget = {
    record: async (call, outcome) => void (ledger.has(call.key) || ledger.set(call.key, { ...call, ...outcome })),
    async check() {
      if (ledger.size >= cap.calls) throw new JobError("cap", "Stopped at the cap.");
    },
  };
  const activity = [];

  async function run({ prompt, model = DIALECTS[cli].model, effort = "low", ...task } = {}, hostChanges = {}) {
    const settings = configSchema.parse(config);
    const shell = openShell({ settings: settings.sandbox, env, workspace, repository, readable: [clone.dir] });
    onTestFinished(() => shell.close());
    const { tools, access } = personaFor(task.step ?? "developer_build");
    const chosen = modelOf(model, effort);
    return (await loadAgent(chosen.backend))(
      {
        ...{ job: "J1", step: "developer_build", work: "R1", model: chosen, tools, access, ...acceptor(buildSchema) },
        prompt: { system: "You build.", shared: "", hasSibling: false, own: "Fix it.", scope: "S1", ...prompt },
        ...task,
      },
      {
        ...{ config: settings, env, worktree, shell, scratch, journal, budget, signal: new AbortController().signal },
        report: (event) => activity.push(event),
        ...hostChanges,
      },
    );
  }

  return {
    ...{ run, answers, server, env, outbound, workspace, repository, worktree, tree, scratch, entries, activity, cap },
    dir: worktree.dir,
    fail: (...args) =>
      run(...args).then(
        (result) => ({ result }),
        (error) => error.failure ?? error,
      ),
    ledger: () => [...ledger.values()],
    billed: () => sumUsage([...ledger.values()].map(({ usage }) => usage)),
    served: () => sumUsage(server.calls.map(({ usage }) => usage)),
    /** Every tool result, as the model first saw it. */
    results: () => server.calls.flatMap(({ lastResults }) => lastResults),
  };
}
