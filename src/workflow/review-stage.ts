import { expectResult, type Job } from "./job.ts";
import type { Lane } from "./lane.ts";
import type { Verdict } from "./results.ts";
import { panelBlock, panelVerdict } from "./review-outcome.ts";
import { afterPanelJob, newPanel, type Panel, panelJobs, retryPanel } from "./review-panel.ts";
import type { JobEvent } from "./work.ts";

/** A lane of other work can have its change reviewed by a panel, by asking for a job of type `panel`. */
export interface PanelLane extends Lane {
  /** `turn` is the one that it was planned in. In a later turn the change may differ, so it is planned again. */
  panel?: Panel & { turn: number };
}

/** The jobs that the lane's one job stands for. Any other kind of job stands for itself. */
export function withPanelJobs(lane: PanelLane, job: Job): Job[] {
  const { spec, ...name } = job;
  return spec.type === "panel" && lane.panel?.turn === lane.turn ? panelJobs(lane.panel, name, spec.place) : [job];
}

export function isPanelJob({ spec }: Job): boolean {
  return spec.type === "panel" || spec.type === "lens" || spec.type === "arbiter";
}

/**
 * Takes the end of one of the panel's jobs, and returns the verdict once there is one.
 * A panel with a lens missing has none: the lane is blocked, and a resume runs only what failed.
 */
export function afterPanelStage(lane: PanelLane, job: Job, event: JobEvent): Verdict | undefined {
  if (job.spec.type === "panel") delete lane.panel;
  if (lane.panel) afterPanelJob(lane.panel, job, event);
  else if (event.type === "job_failed") lane.blocked = event.failure;
  else lane.panel = { ...newPanel(expectResult(event.result, "panel").plan), turn: lane.turn };
  const { panel } = lane;
  if (!panel || panelJobs(panel, job).length > 0) return undefined;
  const block = panelBlock(panel);
  if (block) {
    lane.blocked = block;
    retryPanel(panel);
    return undefined;
  }
  delete lane.panel;
  lane.turn++;
  return panelVerdict(panel);
}
