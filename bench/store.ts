import { join } from "node:path";
import { openStore } from "../src/store/database.ts";
import { saveWork } from "../src/store/work.ts";
import { standingOf } from "../src/workflow/machines.ts";
import { fillHistory } from "../test/support/history.ts";
import { smallProject } from "../test/support/small-project.ts";
import { type Figure, timeOf } from "./figure.ts";

/** A save is one durable transaction of a real request's state and its audit event. */

const BASELINES = { 100: 21.5, 10000: 3_985 };

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const count of [100, 10_000]) {
    const project = await smallProject();
    const work = await fillHistory(project, count);
    const store = openStore(join(project.root, ".teams_runtime", "tightship.db"));
    const value = await timeOf(() => saveWork(store, work, standingOf(work), { type: "wake" }, Date.now()), 200);
    store.close();
    figures.push({
      name: `Saving one request among ${count}`,
      value,
      unit: "ms",
      baseline: BASELINES[count],
      target: { atMost: 2 },
    });
  }
  return figures;
}
