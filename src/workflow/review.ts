import { plural } from "../plural.ts";
import type { Job, Place } from "./job.ts";
import { mergeRemarks } from "./review-findings.ts";
import { filesOf, panelBlock } from "./review-outcome.ts";
import { afterPanelJob, openRemarks, type Panel, panelJobs, retryPanel } from "./review-panel.ts";
import type { Level } from "./vocabulary.ts";
import { CANCELLED, INTERRUPTED, type Located, type Machine, stoppedBy } from "./work.ts";

export interface PullRequest {
  owner: string;
  repo: string;
  number: number;
  url: string;
  /** The commit that was reviewed. */
  head: string;
  /** Whether the review's comment is to be kept on it. */
  post: boolean;
}

/** One panel on one diff. It advises, and changes nothing. */
export interface Review extends Located {
  kind: "review";
  panel: Panel;
  /** The changed code, where lenses may read it. */
  place?: Place;
  pull?: PullRequest;
  /** Names the change, so that the next review of it finds this one's memory. */
  subject?: string;
  report: { floor: Level; ceiling: number; failOn?: Level };
}

function jobsOf({ id, halted, panel, place }: Review): Job[] {
  return halted ? [] : panelJobs(panel, { id: `${id}/panel`, lane: "panel" }, place);
}

export const reviewMachine: Machine<Review> = {
  cap: "review",

  apply(review, event) {
    if (review.halted === "cancelled") return;
    switch (event.type) {
      case "job_done":
      case "job_failed": {
        const job = jobsOf(review).find(({ id }) => id === event.job);
        return job && afterPanelJob(review.panel, job, event);
      }
      case "resume":
        delete review.halted;
        Object.assign(review, event.terms);
        return retryPanel(review.panel);
      case "interrupt":
      case "cancel":
        review.halted = event.type === "cancel" ? "cancelled" : "interrupted";
        return;
      case "wake":
        return;
    }
  },

  jobs: jobsOf,

  isWaiting: () => false,

  standing(review) {
    const { halted, panel } = review;
    if (halted) return halted === "cancelled" ? CANCELLED : INTERRUPTED;
    if (jobsOf(review).length > 0) return { status: "running", reason: "" };
    const block = panelBlock(panel);
    if (block) return stoppedBy(block);
    if (panel.files.length === 0) return { status: "completed", reason: "Nothing to review: the diff is empty." };
    const findings = mergeRemarks(openRemarks(panel)).length;
    const reviewed = filesOf(panel).filter((file) => file.reviewed).length;
    const found = findings === 0 ? "No findings" : plural(findings, "finding");
    return { status: "completed", reason: `${found}. Files reviewed: ${reviewed} of ${panel.files.length}.` };
  },
};
