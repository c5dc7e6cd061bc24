import { createHash } from "node:crypto";
import { JobError } from "../../workflow/failure.ts";
import type { Agent, AgentHost, AgentTask } from "../agent.ts";
import type { Adapter } from "./adapter.ts";
import { followLog } from "./follow-log.ts";
import { nextPrompt } from "./instructions.ts";
import { invoke } from "./invoke.ts";
import { createMeter } from "./meter.ts";
import { type Entry, type Progress, progressOf } from "./session.ts";

/** Runs a step on a CLI: one process for the prompt, and one more for each repair. */
export function cliAgent(adapter: Adapter): Agent {
  return async (task, host) => {
    const { worktree, config } = host;
    const journal = await host.journal.read();
    const append = (...entries: Entry[]) => {
      journal.push(...entries);
      return host.journal.append(...entries);
    };
    const digest = createHash("sha256").update(JSON.stringify([task.prompt.scope, task.prompt.system, worktree?.dir]));
    const terms = `${adapter.cli}:${digest.digest("base64url")}`;

    const found = progressOf(journal, task.job);
    if (found.interrupted) {
      await settleInterrupted(adapter, task, host, found);
      await append({ cli: "end" });
    }
    if (worktree && found.tree !== undefined) {
      await worktree.restore(found.tree);
      await adapter.sweep?.(worktree);
    }

    for (;;) {
      const progress = progressOf(journal, task.job);
      const verdict = progress.answer && judge(task, progress.answer.submitted);
      if (verdict && "result" in verdict) return verdict.result;
      const problems = verdict?.problems;
      try {
        const { repair_limit } = config.workflow_contract;
        if (problems && progress.answers > repair_limit) {
          const message = `The model gave no valid result after ${repair_limit} repairs. ${problems.join("; ")}`;
          throw new JobError("invalid_result", message);
        }
        host.signal.throwIfAborted();
        await host.budget.check(task.model);
        const prompt = nextPrompt({ task, progress, terms, maxTokens: config.limits.session_tokens, problems });
        const purpose = problems ? "repair" : "work";
        // claude and gemini take a prompt that begins with a slash for one of their own commands.
        const input = prompt.input.replace(/^\s*\//, "Task:\n$&");
        await invoke({ adapter, task, host, ...prompt, input, terms, purpose, progress, append });
      } catch (error) {
        const cause = error instanceof JobError && !host.signal.aborted && error.failure.cause;
        if (cause === "invalid_result" || cause === "call_limit") await append({ cli: "stop" });
        throw error;
      }
    }
  };
}

function judge<Result>(task: AgentTask<Result>, submitted: unknown): ReturnType<AgentTask<Result>["accept"]> {
  return submitted === undefined ? { problems: ["The reply holds no result."] } : task.accept(submitted);
}

/** Bills a process that died with the runtime: what its log holds, and the call that it may have had in flight. */
async function settleInterrupted(adapter: Adapter, task: AgentTask<unknown>, host: AgentHost, progress: Progress) {
  const { session, interrupted } = progress;
  if (!session || !interrupted) return;
  const meter = createMeter({ task, budget: host.budget, run: interrupted.id, purpose: "work" });
  if (session.terms.startsWith(`${adapter.cli}:`)) {
    for (const call of followLog(adapter, host)(session.id)) await meter.record(call, call.tools ?? []);
  }
  await meter.recordWithout("unmeasured");
}
