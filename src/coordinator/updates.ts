import type { Spend } from "../cost/spend.ts";
import type { JobRow } from "../store/jobs.ts";
import type { Activity } from "../workflow/activity.ts";

/** What the coordinator tells whoever is watching. Nothing waits for a watcher, and the store has all but activity. */
export type Update = { work: string } & (
  | { type: "job_started"; job: JobRow }
  | { type: "job_ended"; job: JobRow; spend: Spend }
  | { type: "activity"; job: string; activity: Activity }
  /** A model call was settled. `spend` is the work's total. */
  | { type: "spent"; spend: Spend }
  | { type: "notice"; kind: "budget" | "retry" | "config" | "channel" | "error"; text: string }
  /** The work's stored state has a new version. */
  | { type: "changed" }
  /** A try at its pull request, or at a review's comment, has ended. */
  | { type: "published" }
  /** Nothing of the work is running any more. */
  | { type: "settled" }
  /** These have an empty `work`: the backlog, the settings or the cluster's state changed, or the director rests. */
  | { type: "backlog" | "settings" | "cluster" | "idle" }
);
