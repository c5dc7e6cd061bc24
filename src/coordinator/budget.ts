import type { Budget, CallFacts, CallOutcome } from "../agents/agent.ts";
import type { Config } from "../config/schema.ts";
import { type Model, parseModelId } from "../cost/model.ts";
import { invocationPrice, isPriced, type Price, ratesFor, unpricedProblem } from "../cost/prices.ts";
import { decideReservation, isSpent, worstCase } from "../cost/reservation.ts";
import { costOf, inputTokens } from "../cost/usage.ts";
import { findAbandonedCall, type NewCall, reserveCall, settleCall, spendOf } from "../store/ledger.ts";
import { JobError } from "../workflow/failure.ts";
import type { Work } from "../workflow/machines.ts";
import { type Bound, boundsOn } from "./bounds.ts";
import { dayOf } from "./clock.ts";
import { capOf } from "./lineup.ts";
import type { Runtime } from "./runtime.ts";

/** One attempt at one job, as the ledger sees it. */
export interface Account extends Pick<NewCall, "job" | "session" | "todo" | "step" | "role"> {
  /** Read for each call, so that a cap that is raised applies at once. */
  work(): Work;
  config: Config;
  signal: AbortSignal;
  /** Throws if a later attempt has taken the job over. */
  assertLease(): void;
  appendJournal(entries: readonly unknown[]): void;
  onWait(ms: number): void;
}

export function budgetFor(runtime: Runtime, account: Account): Budget {
  const { store, clock } = runtime;
  const { config, job, session, todo, step, role } = account;
  const work = account.work().id;
  const telemetry = config.telemetry.enabled;
  const open = new Map<number, { model: Model; since: number }>();
  const invoked = new Set<string>();

  const today = () => dayOf(clock.now(), config.sprint.timezone);
  const onSubscription = (model: Model) => account.work().subscriptions.includes(model.backend);
  const bounds = (model: Model, input: number, feeUsd?: number) =>
    boundsOn(store, {
      work: account.work(),
      config,
      day: today(),
      price: priceOf(model, input),
      subscription: onSubscription(model),
      inputTokens: input,
      feeUsd,
    });

  /** A flat price is charged on the first call of an attempt, which is one invocation. */
  function priceOf(model: Model, input: number): Price | undefined {
    const flat = invocationPrice(model, config);
    return flat === undefined ? ratesFor(model, config, input) : { perInvocation: invoked.has(model.id) ? 0 : flat };
  }

  /** Work is refused at its start for this, but the config may change while it runs. */
  function requirePrice(model: Model): void {
    const cap = capOf(account.work(), config);
    if (cap.explicit && !isPriced(model, config)) throw new JobError("setup", unpricedProblem(model, cap.usd));
  }

  function insert(
    { model, purpose, tools }: CallFacts,
    size: { key: string | null; input: number; output: number; feeUsd?: number },
  ) {
    const price = priceOf(model, size.input);
    const worst = worstCase(price, size.input, size.feeUsd);
    return reserveCall(store, {
      ...{ key: size.key, at: clock.now(), day: today(), work, job, session, todo, step, role, purpose, price },
      tools: telemetry ? tools : [],
      ...{ model: model.id, backend: model.backend, class: model.class, effort: model.effort },
      subscription: onSubscription(model),
      usd: worst.inputPrice + worst.outputPrice * size.output,
      tokens: size.input + size.output,
    });
  }

  function close(id: number, model: Model, outcome: CallOutcome, took: number): void {
    // Work that no dollar cap bounds is bounded by time, so its time is kept even without telemetry.
    const ms = telemetry || onSubscription(model) || !isPriced(model, config) ? took : null;
    if (outcome.kind !== "measured") settleCall(store, id, { status: outcome.kind, ms });
    else {
      const { usage, toolsCalled, feeUsd = 0 } = outcome;
      const price = priceOf(model, inputTokens(usage));
      const usd = !price ? null : "perInvocation" in price ? price.perInvocation : costOf(usage, price) + feeUsd;
      const detail = telemetry ? { ...usage, tools: toolsCalled.join(",") } : undefined;
      settleCall(store, id, { status: "measured", ms, price, usd, tokens: inputTokens(usage) + usage.output, detail });
    }
    if (outcome.kind !== "rejected") invoked.add(model.id);
  }

  /** A call that was in flight on a worker when an earlier attempt, or coordinator, ended. */
  function reopen(id: number) {
    const call = findAbandonedCall(store, job, id);
    if (!call) return undefined;
    const model = { ...parseModelId(call.model), class: call.class, effort: call.effort };
    return { model, since: performance.now() - (clock.now() - call.at) };
  }

  /** Stores a settlement, then tells those who wait for money, and the owner if it crossed a threshold. */
  function settling(model: Model, write: () => void): void {
    const before = bounds(model, 0);
    store.transaction(write);
    runtime.publish({ type: "spent", work, spend: spendOf(store, { work }) });
    for (const [index, bound] of bounds(model, 0).entries()) {
      const was = before[index]?.settled ?? 0;
      if (config.caps.warn_at.some((share) => was < share * bound.limit && bound.settled >= share * bound.limit)) {
        const text = `${Math.floor((bound.settled / bound.limit) * 100)}% of ${bound.name} is used.`;
        runtime.publish({ type: "notice", kind: "budget", work, text });
      }
    }
  }

  return {
    async reserve(call) {
      const { model, inputTokens: input, feeUsd } = call;
      requirePrice(model);
      for (;;) {
        account.signal.throwIfAborted();
        account.assertLease();
        const decision = decideReservation(call.maxOutputTokens, bounds(model, input, feeUsd));
        if (decision.type === "stop") throw capReached(decision.bound);
        if (decision.type === "grant") {
          const { maxOutputTokens } = decision;
          const id = insert(call, { key: null, input, output: maxOutputTokens, feeUsd }) as number;
          open.set(id, { model, since: performance.now() });
          return { id, maxOutputTokens };
        }
        const since = performance.now();
        await moneyMoved(runtime, account.signal);
        account.onWait(performance.now() - since);
      }
    },

    async settle({ id }, outcome, ...entries) {
      const call = open.get(id) ?? reopen(id);
      if (!call) return;
      open.delete(id);
      let refused: unknown;
      settling(call.model, () => {
        close(id, call.model, outcome, Math.round(performance.now() - call.since));
        // The money was spent whoever holds the job now, so a lost lease refuses only the journal.
        try {
          account.assertLease();
        } catch (error) {
          refused = error;
          return;
        }
        account.appendJournal(entries);
      });
      if (refused) throw refused;
    },

    async check(model) {
      account.assertLease();
      requirePrice(model);
      const reached = bounds(model, 0).find(isSpent);
      if (reached) throw capReached(reached);
    },

    async record(call, outcome) {
      settling(call.model, () => {
        const id = insert(call, { key: `${session}/${call.key}`, input: 0, output: 0 });
        if (id !== undefined) close(id, call.model, outcome, Math.round(call.ms));
      });
    },
  };
}

function capReached(bound: Bound): JobError {
  const short = bound.settled < bound.limit ? ", and the rest cannot cover the next call" : "";
  return new JobError(
    "cap",
    `Stopped at ${bound.name}: ${bound.format(bound.settled)} is used${short}. ${bound.remedy}`.trim(),
  );
}

function moneyMoved(runtime: Runtime, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      unsubscribe();
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const unsubscribe = runtime.subscribe(({ type }) => {
      if (type === "spent" || type === "job_ended" || type === "changed") wake();
    });
    signal.addEventListener("abort", wake);
  });
}
