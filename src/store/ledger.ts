import type { Model } from "../cost/model.ts";
import type { Price } from "../cost/prices.ts";
import type { Spend } from "../cost/spend.ts";
import type { Usage } from "../cost/usage.ts";
import type { Store } from "./database.ts";

/** One row for every model call. It never holds prompt or reply text. */

export interface NewCall {
  /** Makes a call that a CLI reports twice count once. */
  key: string | null;
  at: number;
  day: string;
  work: string;
  job: string;
  session: string;
  todo: number | null;
  step: string;
  role: string;
  model: string;
  backend: string;
  class: string;
  effort: string;
  purpose: string;
  subscription: boolean;
  tools: readonly string[];
  price: Price | undefined;
  /** The worst case. */
  usd: number;
  tokens: number;
}

export type Settlement = { ms: number | null } & (
  | {
      status: "measured";
      price: Price | undefined;
      usd: number | null;
      tokens: number;
      /** What only metrics and estimates read, which is absent when telemetry is off. */
      detail?: Usage & { tools: string };
    }
  | { status: "rejected" | "unmeasured" }
);

const NO_DETAIL = { input: null, cacheRead: null, cacheWrite: null, output: null, reasoning: null, tools: null };

/** Returns the row's id, or undefined if a call with this key is already in the ledger. */
export function reserveCall(store: Store, call: NewCall): number | undefined {
  return store.get<{ id: number }>(
    `INSERT INTO ledger (key, at, day, work, job, session, todo, step, role, model, backend, class, effort, purpose,
       subscription, tools_offered, status, charged_usd, charged_tokens, price)
     VALUES (@key, @at, @day, @work, @job, @session, @todo, @step, @role, @model, @backend, @class, @effort, @purpose,
       @subscription, @tools, 'reserved', @usd, @tokens, @price)
     ON CONFLICT (key) DO NOTHING RETURNING id`,
    { ...call, subscription: Number(call.subscription), tools: call.tools.join(","), price: priceText(call.price) },
  )?.id;
}

export function settleCall(store: Store, id: number, settlement: Settlement): void {
  const { status, ms } = settlement;
  const where = "WHERE id = @id AND (status = 'reserved' OR abandoned)";
  if (settlement.status === "measured") {
    const { usd, price, tokens, detail = NO_DETAIL } = settlement;
    store.run(
      `UPDATE ledger SET status = 'measured', abandoned = 0, ms = @ms, usd = @usd, price = @price, tools_called = @tools,
         input = @input, cache_read = @cacheRead, cache_write = @cacheWrite, output = @output, reasoning = @reasoning,
         charged_usd = coalesce(@usd, 0), charged_tokens = @tokens ${where}`,
      { id, ms, usd, tokens, ...detail, price: priceText(price) },
    );
  } else {
    const released = status === "rejected" ? ", usd = 0, charged_usd = 0, charged_tokens = 0" : "";
    store.run(`UPDATE ledger SET status = @status, abandoned = 0, ms = @ms${released} ${where}`, { id, status, ms });
  }
}

function priceText(price: Price | undefined): string | null {
  return price ? JSON.stringify(price) : null;
}

/** Calls that will never settle, of one job or of a writer that died. Their reservations stay charged. */
export function abandonCalls(store: Store, job?: string): void {
  store.run(
    `UPDATE ledger INDEXED BY ledger_reserved SET status = 'unmeasured', abandoned = 1
     WHERE status = 'reserved' AND (@job IS NULL OR job = @job)`,
    { job: job ?? null },
  );
}

export function findAbandonedCall(store: Store, job: string, id: number) {
  const sql = "SELECT model, class, effort, at FROM ledger WHERE id = ? AND job = ? AND abandoned";
  return store.get<Pick<Model, "class" | "effort"> & { model: string; at: number }>(sql, id, job);
}

export interface Charged {
  settled: number;
  reserved: number;
}

/** What counts against one piece of work's bounds. */
export function chargedToWork(
  store: Store,
  work: string,
  options: { withSubscription: boolean },
): { usd: Charged; tokens: Charged; ms: number } {
  // A call that no dollar cap bounds is bounded by tokens and time instead.
  const rows = store.all<{ reserved: number; usd: number; tokens: number; ms: number }>(
    `SELECT status = 'reserved' AS reserved, total(charged_usd) FILTER (WHERE NOT uncapped) AS usd,
       total(charged_tokens) FILTER (WHERE uncapped) AS tokens, total(ms) FILTER (WHERE uncapped) AS ms
     FROM (SELECT *, price IS NULL OR (subscription AND NOT @all) AS uncapped FROM ledger WHERE work = @work)
     GROUP BY 1`,
    { work, all: Number(options.withSubscription) },
  );
  const settled = rows.find((row) => !row.reserved);
  const reserved = rows.find((row) => row.reserved);
  return {
    usd: { settled: settled?.usd ?? 0, reserved: reserved?.usd ?? 0 },
    tokens: { settled: settled?.tokens ?? 0, reserved: reserved?.tokens ?? 0 },
    ms: settled?.ms ?? 0,
  };
}

export function chargedToDay(store: Store, day: string, withSubscription: boolean): Charged {
  const row = store.get<Charged>(
    `SELECT (SELECT total(settled_usd) FROM day_totals WHERE day = @day AND subscription <= @all) AS settled,
       (SELECT total(charged_usd) FROM ledger WHERE status = 'reserved' AND day = @day AND subscription <= @all) AS reserved`,
    { day, all: Number(withSubscription) },
  );
  return row ?? { settled: 0, reserved: 0 };
}

/** The columns of a `Spend`, over the rows that `BILLED` selects. */
export const SPEND_COLUMNS = `count(*) AS calls, total(usd) AS usd,
  count(*) FILTER (WHERE status = 'unmeasured') AS unmeasured,
  total(charged_usd) FILTER (WHERE status = 'unmeasured') AS heldUsd,
  count(*) FILTER (WHERE status = 'measured' AND usd IS NULL) AS unpriced,
  count(*) FILTER (WHERE subscription) AS subscription`;
export const BILLED = "status IN ('measured', 'unmeasured')";

export function spendOf(store: Store, scope: { work: string; job?: string } | { since: number }): Spend {
  const where = "since" in scope ? "at >= @since" : scope.job ? "work = @work AND job = @job" : "work = @work";
  return store.get<Spend>(`SELECT ${SPEND_COLUMNS} FROM ledger WHERE ${where} AND ${BILLED}`, scope) as Spend;
}
