import type { CallGroup } from "../store/metrics.ts";
import { totalOf } from "./metrics-sums.ts";

/** Fewer runs or calls than this are no pattern. */
const ENOUGH = 5;

/** The usual causes of waste, each with what the ledger shows of it. */
export function checklist(groups: readonly CallGroup[]) {
  const calls = groups.filter((group) => group.calls > 0);
  const steps = [...Map.groupBy(calls, (group) => group.step)];
  const perStep = (check: (calls: CallGroup[]) => string | undefined) =>
    steps.flatMap(([step, some]) => {
      const finding = check(some);
      return finding ? `${step} ${finding}` : [];
    });
  return Object.entries({
    one_class: oneClass(calls),
    cache_misses: perStep(cacheMisses),
    unused_tools: perStep(unusedTools),
    frequent_repairs: perStep(frequentRepairs),
  }).map(([check, findings]) => ({ check, ok: findings.length === 0, findings }));
}

function distinct(calls: readonly CallGroup[], key: "job" | "step" | "class" | "model"): string[] {
  return [...new Set(calls.map((group) => group[key]))];
}

function oneClass(calls: readonly CallGroup[]): string[] {
  if (distinct(calls, "job").length < ENOUGH || distinct(calls, "step").length < 2) return [];
  const [classes, models] = [distinct(calls, "class"), distinct(calls, "model")];
  if (models.length === 1) return [`Every step ran on ${models}. Give the classes their own models under \`models\`.`];
  if (classes.length === 1) return [`Every step ran on the ${classes} class. Compare stances with: tightship estimate`];
  return [];
}

/** A run's first call has nothing of its own to read, so only the later ones count. */
function cacheMisses(calls: readonly CallGroup[]): string | undefined {
  const paid = calls.filter((group) => group.usd > 0 && group.cacheable > 1);
  const later = totalOf(paid, "cacheable") - paid.length;
  const missed = totalOf(paid, "missed") - paid.filter((group) => group.missed > 0).length;
  if (later < ENOUGH || missed * 2 < later) return undefined;
  return `missed the cache on ${missed} of ${later} follow-up calls. Check \`prompt_cache\`, any gateway, and commands that outlast the cache.`;
}

/** A CLI has tools of its own, under other names. */
function unusedTools(calls: readonly CallGroup[]): string | undefined {
  const seen = calls.filter((group) => group.backend === "api" && group.detailed > 0);
  const runs = distinct(seen, "job").length;
  if (runs < ENOUGH) return undefined;
  const tools = (key: "offered" | "called") =>
    new Set(
      seen
        .map((group) => group[key])
        .join()
        .split(","),
    );
  const called = tools("called");
  const unused = [...tools("offered")].filter((tool) => tool !== "" && tool !== "submit" && !called.has(tool));
  return unused.length > 0 ? `was sent ${unused.join(", ")} in ${runs} runs, and never used them.` : undefined;
}

function frequentRepairs(calls: readonly CallGroup[]): string | undefined {
  const [repairs, runs] = [totalOf(calls, "repairs"), distinct(calls, "job").length];
  if (repairs < 3 || repairs * 5 < runs) return undefined;
  return `needed ${repairs} repairs in ${runs} runs. Try another model for its role: tightship config role set`;
}
