import { z } from "zod";
import { expectResult } from "./job.ts";
import { newLane } from "./lane.ts";
import { reportSchema } from "./results.ts";
import { applyToSolo, type Solo, soloJobs, soloStanding } from "./solo.ts";
import type { Machine, Target, Terms } from "./work.ts";

/** The parser only chooses. It returns no text, cap or parameter that a command would take. */
export const readingSchema = reportSchema.extend({
  action: z
    .enum(["request", "question", "reply", "status", "backlog", "cost", "start_sprint", "resume", "stop", "chat"])
    .default("request"),
  id: z.string().trim().max(100).default(""),
  urgent: z.boolean().default(false),
});

export type Reading = z.output<typeof readingSchema>;

/** One step that says what a person's free text asks for. Its calls are in the ledger, and it is in no list. */
export interface Parse extends Solo {
  kind: "parse";
  task: string;
  reading?: Reading;
}

export function newParse(start: Terms & { id: string; target: Target; task: string }): Parse {
  return { ...start, kind: "parse", title: "Read a message", lane: newLane(), detected: [], byProducts: [] };
}

function jobsOf(parse: Parse) {
  if (parse.reading) return [];
  const place = { slot: 1, base: parse.target.base, tree: "" };
  const brief = { task: parse.task, history: [] };
  return soloJobs(parse, { type: "step", step: "parser", place, brief, risk: "low", failedAttempts: 0 });
}

export const parseMachine: Machine<Parse> = {
  cap: "request",

  apply(parse, event) {
    const result = applyToSolo(parse, event, jobsOf(parse));
    if (result) parse.reading = expectResult(result, "reading").report;
  },

  jobs: jobsOf,
  isWaiting: () => false,
  // The person is told of a failure and writes again, so it is never left waiting for a resume.
  standing: (parse) =>
    parse.lane.blocked
      ? { status: "cancelled", reason: parse.lane.blocked.message }
      : soloStanding(parse, parse.reading?.action),
};
