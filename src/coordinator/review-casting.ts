import type { Config } from "../config/schema.ts";
import { type Casting, chooseModel, summarizerFor } from "../cost/choose-model.ts";
import { JobError } from "../workflow/failure.ts";
import { type Job, jobName } from "../workflow/job.ts";
import type { Work } from "../workflow/machines.ts";
import { lineupOf } from "./lineup.ts";

/** The seats of the built-in panel. */
export const PANEL: Casting[] = [{ seat: "lens" }, { seat: "arbiter" }, { seat: "intake" }];

export function castPanelJob(work: Work, { id, spec, attribution = work.id }: Job, config: Config) {
  if (spec.type !== "lens" && spec.type !== "arbiter") return undefined;
  const lineup = lineupOf(work, config);
  const model = chooseModel(lineup, { seat: spec.type, class: spec.type === "lens" ? spec.call.class : undefined });
  if (!model) throw new JobError("setup", `No model is set for ${jobName(spec)}. Name one with --model.`);
  return { model, summarizer: summarizerFor(lineup, model), role: spec.type, session: id, attribution };
}
