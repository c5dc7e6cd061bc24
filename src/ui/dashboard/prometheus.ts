import { Counter, Gauge, Registry } from "prom-client";
import { channelCounts } from "../../store/metrics.ts";
import { spendGroups } from "../../store/spend-groups.ts";
import { viewStatus } from "../status-view.ts";
import type { Lookout } from "./lookout.ts";
import { dayCapOf } from "./views/overview.ts";

const TOKEN_KINDS = { input: "input", cacheRead: "cache_read", cacheWrite: "cache_write", output: "output" } as const;

/** Counters are sums of the whole ledger, so a restart does not reset them. */
export async function exposition(lookout: Lookout): Promise<{ text: string; type: string }> {
  const { groups, status, channels, dayCap } = lookout.read((store) => ({
    groups: spendGroups(store, ["role", "model"]),
    status: viewStatus(store, lookout.writer(), Date.now()),
    channels: channelCounts(store, {}),
    dayCap: dayCapOf(store, lookout.config()),
  }));
  const registry = new Registry();
  const describe = (name: string, help: string, ...labelNames: string[]) => ({
    ...{ name: `tightship_${name}`, help, labelNames, registers: [registry] },
  });

  const usd = new Counter(describe("spend_usd_total", "The price of the calls whose cost is known.", "role", "model"));
  const calls = new Counter(
    describe("calls_total", "Model calls, by what is known of their cost.", "role", "model", "cost"),
  );
  const tokens = new Counter(
    describe("tokens_total", "Tokens, of kinds that do not overlap.", "role", "model", "kind"),
  );
  for (const group of groups) {
    const { role, model, unpriced, unmeasured } = group;
    usd.inc({ role, model }, group.usd);
    for (const [cost, count] of Object.entries({ known: group.calls - unpriced - unmeasured, unpriced, unmeasured }))
      calls.inc({ role, model, cost }, count);
    for (const [key, kind] of Object.entries(TOKEN_KINDS))
      tokens.inc({ role, model, kind }, group[key as keyof typeof TOKEN_KINDS]);
  }

  const tally = (name: string, help: string, label: string, counts: [string, number][]) => {
    const gauge = new Gauge(describe(name, help, label));
    for (const [value, count] of counts) gauge.set({ [label]: value }, count);
  };
  tally("work", "Pieces of work.", "status", Object.entries(status.counts));
  tally("backlog_items", "Backlog items.", "status", Object.entries(status.backlog));
  tally(
    "outbox_pending",
    "Messages that wait to be sent.",
    "channel",
    channels.map(({ channel, pending }) => [channel, pending]),
  );
  new Gauge(describe("jobs_running", "Jobs that are running.")).set(status.running.flatMap(({ jobs }) => jobs).length);
  new Gauge(describe("daemon_up", "1 while the daemon runs.")).set(status.daemon ? 1 : 0);
  new Gauge(describe("day_cap_usd", "The cap on one day's spend.")).set(dayCap.usd);
  new Gauge(describe("day_spend_usd", "What counts against today's cap.")).set(dayCap.used);
  return { text: await registry.metrics(), type: registry.contentType };
}
