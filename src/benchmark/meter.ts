import type { Agent, Budget, CallFacts, CallOutcome } from "../agents/agent.ts";
import { loadAgent } from "../agents/backends.ts";
import type { Usage } from "../cost/usage.ts";
import { messageOf } from "../errors.ts";
import type { RunJob } from "../steps/order.ts";
import { runJob } from "../steps/run-job.ts";
import { JobError } from "../workflow/failure.ts";
import type { Report } from "../workflow/lane.ts";
import { withHistory } from "./history.ts";

export interface MeteredCall {
  model: string;
  ended: "completed" | "timed_out" | "terminated" | "failed";
  /** The provider turned it away, so it cost nothing. */
  rejected: boolean;
  ms: number;
  usage?: Usage;
  toolCalls: number;
}

/** What passed between the product and its agents in one run. It is kept apart from the ledger, to be checked against it. */
export interface Readings {
  calls: MeteredCall[];
  /** The prompt that opened each attempt at a step, and how many of the earlier reports it left out. */
  prompts: { characters: number; omitted: number }[];
  /** The tokens that each masking took out. */
  maskings: number[];
  /** Whether any step ran on the API loop, which alone masks. */
  mayMask: boolean;
  hitCallLimit: boolean;
}

export interface MeterOptions {
  history: readonly Report[];
  maxInvocations: number;
  callTimeoutSeconds: number;
}

/** Runs jobs as the product does, while counting and bounding their model calls. */
export function createMeter({ history, maxInvocations, callTimeoutSeconds }: MeterOptions) {
  const readings: Readings = { calls: [], prompts: [], maskings: [], mayMask: false, hitCallLimit: false };
  const reported = new Set<string>();
  let reserving = 0;

  function admit(): void {
    if (readings.calls.length + reserving < maxInvocations) return;
    readings.hitCallLimit = true;
    throw new JobError("cap", `Stopped after ${maxInvocations} model calls. Allow more with --max-invocations.`);
  }

  function begin({ model }: CallFacts): MeteredCall {
    const call: MeteredCall = { model: model.id, ended: "terminated", rejected: false, ms: 0, toolCalls: 0 };
    readings.calls.push(call);
    return call;
  }

  const agentIn =
    (session: string): Agent =>
    async (task, host) => {
      const { system, shared, own } = task.prompt;
      const prompt = system + shared + own;
      const shown = history.filter(({ summary }) => prompt.includes(summary)).length;
      readings.prompts.push({ characters: prompt.length, omitted: history.length - shown });
      const onApi = task.model.backend === "api";
      readings.mayMask ||= onApi;

      const late = new AbortController();
      const timeout = new JobError("timeout", `A call took over ${callTimeoutSeconds} s (--call-timeout-seconds).`);
      const open = new Map<number, { call: MeteredCall; since: number; timer: NodeJS.Timeout }>();
      let newest: MeteredCall | undefined;

      function end(call: MeteredCall, outcome: CallOutcome, ms: number): void {
        newest = Object.assign(call, { ms, rejected: outcome.kind === "rejected" });
        if (outcome.kind === "measured")
          Object.assign(call, { ended: "completed", usage: outcome.usage, toolCalls: outcome.toolsCalled.length });
        else if (late.signal.aborted || host.signal.reason?.failure?.cause === "timeout") call.ended = "timed_out";
        else if (!host.signal.aborted) call.ended = "failed";
      }

      const budget: Budget = {
        async reserve(facts) {
          admit();
          reserving++;
          const reservation = await host.budget.reserve(facts).finally(() => reserving--);
          const timer = setTimeout(() => late.abort(timeout), callTimeoutSeconds * 1000);
          open.set(reservation.id, { call: begin(facts), since: performance.now(), timer });
          return reservation;
        },
        settle(reservation, outcome, ...entries) {
          const pending = open.get(reservation.id);
          clearTimeout(pending?.timer);
          if (pending) end(pending.call, outcome, performance.now() - pending.since);
          return host.budget.settle(reservation, outcome, ...entries);
        },
        async check(model) {
          admit();
          return host.budget.check(model);
        },
        record(facts, outcome) {
          const key = `${session}/${facts.key}`;
          if (!reported.has(key)) end(begin(facts), outcome, facts.ms);
          reported.add(key);
          return host.budget.record(facts, outcome);
        },
      };

      // A CLI tells of a call only once it has ended, so all that can be timed is its silence.
      const limits = { ...host.config.limits, idle_seconds: callTimeoutSeconds + (onApi ? 1 : 0) };
      try {
        return await (await loadAgent(task.model.backend))(task, {
          ...host,
          budget,
          config: { ...host.config, limits },
          signal: AbortSignal.any([host.signal, late.signal]),
          report(activity) {
            if (activity.type === "compacted" && activity.how === "masked") readings.maskings.push(activity.tokens);
            host.report(activity);
          },
        });
      } catch (error) {
        if (newest?.ended === "failed" && messageOf(error).includes("limits.idle_seconds")) newest.ended = "timed_out";
        throw error;
      } finally {
        for (const { timer } of open.values()) clearTimeout(timer);
      }
    };

  const metered: RunJob = (order, host) =>
    runJob(withHistory(order, history), { ...host, agentFor: () => agentIn(order.agent?.session ?? "") });
  return { readings, runJob: metered };
}
