import { inputTokens, type Usage } from "../../cost/usage.ts";
import type { AgentTask, Budget, CallFacts, CallOutcome } from "../agent.ts";
import type { UsageEvent } from "./events.ts";

export function totalTokens(usage: Usage): number {
  return inputTokens(usage) + usage.output;
}

/** Puts one process's calls in the ledger. Each has a key of its own, so that reporting it again changes nothing. */
export function createMeter(o: {
  task: Pick<AgentTask<unknown>, "model" | "tools">;
  budget: Pick<Budget, "record">;
  run: string;
  purpose: CallFacts["purpose"];
}) {
  const { task, budget, run, purpose } = o;
  const recorded: UsageEvent[] = [];
  let last = performance.now();

  function put(key: string, outcome: CallOutcome, model = task.model) {
    const ms = performance.now() - last;
    last += ms;
    return budget.record({ model, purpose, tools: task.tools, key, ms }, outcome);
  }

  return {
    record(call: UsageEvent, toolsCalled: readonly string[]) {
      recorded.push(call);
      return put(call.key, { kind: "measured", usage: call.usage, toolsCalled });
    },

    recordWithout: (kind: "unmeasured" | "rejected") => put(`${run}/${kind}`, { kind }),

    /** Records what the totals hold beyond the calls that were reported one by one, and returns whether they did. */
    async recordRest(totals: Record<string, Usage>) {
      const rest = new Map(Object.entries(totals).sort(([, a], [, b]) => totalTokens(b) - totalTokens(a)));
      // A CLI may report a model under a longer or newer name than it was given.
      const main = [task.model.name, recorded[0]?.model, ...rest.keys()].find((name) => name && rest.has(name)) ?? "";
      for (const { model = main, usage } of recorded) {
        const name = rest.has(model) ? model : main;
        const total = rest.get(name);
        if (total) rest.set(name, less(total, usage));
      }
      const unreported = [...rest].filter(([, usage]) => totalTokens(usage) > 0);
      for (const [name, usage] of unreported) {
        const model = name === main ? task.model : { ...task.model, id: name, name };
        await put(`${run}/rest/${name}`, { kind: "measured", usage, toolsCalled: [] }, model);
      }
      return unreported.length > 0;
    },
  };
}

function less(total: Usage, part: Usage): Usage {
  const left = (kind: keyof Usage) => Math.max(0, total[kind] - part[kind]);
  const [input, cacheRead, cacheWrite, output] = [left("input"), left("cacheRead"), left("cacheWrite"), left("output")];
  return { input, cacheRead, cacheWrite, output, reasoning: Math.min(output, left("reasoning")) };
}
