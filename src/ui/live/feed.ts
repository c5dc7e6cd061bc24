import type { Update } from "../../coordinator/updates.ts";
import type { JobRow } from "../../store/jobs.ts";
import type { Activity } from "../../workflow/activity.ts";
import { oneLine } from "../text.ts";
import { wentWell } from "../work-text.ts";

const LONGEST_TEXT = 240;
const CHANGES_FILES = ["write", "edit", "delete"];

/** One thing that happened, on one line that is safe to print. */
export interface Happening {
  kind: "file" | "tool" | "message" | "passed" | "failed" | "notice";
  /** A tool's or a step's name. */
  verb: string;
  text: string;
}

export interface FeedEntry extends Happening {
  number: number;
  at: number;
  work: string;
  who: string;
}

/** Lenses share one role, and a squad's agents only borrow theirs, so each goes by its own name. */
export function whoRuns({ role, name }: Pick<JobRow, "role" | "name">): string {
  return oneLine(/^(?:lens|squad)_(.+)/.exec(name)?.[1] ?? role ?? "runtime", 40);
}

export function happeningOf(update: Update): Happening | undefined {
  if (update.type === "activity") return fromActivity(update.activity);
  if (update.type === "notice") return happening("notice", "", update.text);
  if (update.type !== "job_ended" || update.job.status === "stopped") return undefined;
  return happening(wentWell(update.job) ? "passed" : "failed", update.job.name, update.job.summary);
}

function fromActivity(activity: Activity): Happening | undefined {
  switch (activity.type) {
    case "responding":
      return undefined;
    case "text":
      return happening("message", "", activity.text);
    case "tool":
      return happening(CHANGES_FILES.includes(activity.tool) ? "file" : "tool", activity.tool, activity.target);
    case "command":
      return happening("tool", "run", activity.command);
    case "compacted":
      return happening("tool", activity.how, `${activity.tokens.toLocaleString("en")} tokens of history`);
  }
}

function happening(kind: Happening["kind"], verb: string, text: string): Happening {
  return { kind, verb: oneLine(verb, 40), text: oneLine(text, LONGEST_TEXT) };
}
