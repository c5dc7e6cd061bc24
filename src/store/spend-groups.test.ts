import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../../test/support/git.ts";
import { openStore } from "./database.ts";
import { abandonCalls, reserveCall, settleCall } from "./ledger.ts";
import { MIGRATIONS } from "./migrations.ts";
import { spendGroups, spendSumsOf } from "./spend-groups.ts";

const detail = { input: 1, cacheRead: 20, cacheWrite: 300, output: 4_000, reasoning: 0, tools: "" };
const measured = (usd) => ({ status: "measured", ms: 1, usd, tokens: 1, detail });

function reserve(store, fields = {}) {
  const words = { work: "r-1", job: "j", session: "", step: "", role: "qa", model: "m", backend: "api", class: "mid" };
  const rest = { key: null, at: 0, day: "2026-01-02", todo: null, effort: "low", purpose: "work", tools: [] };
  return reserveCall(store, { ...words, ...rest, subscription: false, usd: 2, tokens: 9, ...fields });
}

test("the running totals equal the ledger, for calls of the first release and for those that settle late", () => {
  const file = join(tempDir(), "tightship.db");
  const released = new DatabaseSync(file, { allowUnknownNamedParameters: true });
  released.exec(`${MIGRATIONS[0]}; PRAGMA user_version = 1`);
  const old = {
    get: (sql, values) => released.prepare(sql).get(values),
    run: (sql, values) => released.prepare(sql).run(values),
  };
  settleCall(old, reserve(old, { day: "2026-01-01" }), measured(0.5));
  const [late, refused] = [reserve(old), reserve(old, { role: "developer" })];
  abandonCalls(old);
  released.close();

  const store = openStore(file);
  onTestFinished(() => store.close());
  expect(spendGroups(store, ["model"])).toEqual([{ model: "m", ...spendSumsOf(store, "r-1") }]);
  settleCall(store, late, measured(0.25));
  settleCall(store, refused, { status: "rejected", ms: 1 });
  settleCall(store, reserve(store, { subscription: true }), measured(null));
  settleCall(store, reserve(store), { status: "unmeasured", ms: 1 });
  reserve(store);

  const sums = spendSumsOf(store, "r-1");
  expect(sums).toMatchObject({ calls: 4, usd: 0.75, unmeasured: 1, heldUsd: 2, unpriced: 1, subscription: 1 });
  expect(spendGroups(store, ["role"])).toEqual([{ role: "qa", ...sums }]);
  expect(spendGroups(store, ["day"], "2026-01-02")).toMatchObject([{ day: "2026-01-02", calls: 3, usd: 0.25 }]);
});
