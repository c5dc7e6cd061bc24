import { gateRunsOf } from "../../../store/gate-runs.ts";
import { jobsOfWork } from "../../../store/jobs.ts";
import { spendSumsOf } from "../../../store/spend-groups.ts";
import { requireWork } from "../../../store/work.ts";
import { usageOf } from "../../live/usage.ts";
import { summarizeWork } from "../../work-summary.ts";
import { publishedText, wentWell } from "../../work-text.ts";
import { viewWork } from "../../work-view.ts";
import type { Lookout } from "../lookout.ts";
import { decisionOf } from "./decision.ts";

export type Detail = ReturnType<typeof viewDetail>;

export function viewDetail({ read, live, config }: Lookout, id: string) {
  return read((store) => {
    const row = requireWork(store, id);
    const { timeline, steps, ...work } = viewWork(store, row, live.active());
    const jobs = jobsOfWork(store, row.id);
    const runs = gateRunsOf(store, row.id);
    return {
      ...work,
      decision: decisionOf(store, summarizeWork(store, row, live.active()), config()),
      tokens: usageOf([spendSumsOf(store, row.id)]).tokens,
      published: work.pull_request && publishedText(work.pull_request),
      model_steps: steps.length,
      timeline: timeline.map((job, index) => ({
        ...job,
        good: wentWell(job),
        gates: runs.get(jobs[index]?.id ?? "") ?? [],
      })),
    };
  });
}
