import { z } from "zod";
import { LEVELS } from "./vocabulary.ts";

const MAX_TODOS = 50;

const text = z.string().trim().max(100_000);
const line = z.string().trim().min(1).max(2_000);
const level = z.enum(LEVELS);

/** Models write `./src/a.ts` and `src\a.ts` for the same file, and plans are compared with diffs by path. */
const path = line.overwrite((value) => value.replaceAll("\\", "/").replace(/^(\.?\/)+/, ""));

export const reportSchema = z.object({
  summary: text.min(1),
  outcome: z.enum(["advance", "revise", "reopen", "block"]),
});

const reopen = z.enum(["scope", "ux", "architecture", "implementation", "verification"]).default("implementation");

const plannedTodoSchema = z.object({
  title: line,
  acceptance_criteria: z.array(line).min(1).max(50),
  files: z.array(path).max(1_000).default([]),
  depends_on: z.array(z.int()).max(MAX_TODOS).default([]),
  risk: level.default("medium"),
  notes: text.default(""),
  requirements: z.array(z.int()).max(200).default([]),
});

export const findingSchema = z.object({
  path: text.default(""),
  quote: text.default(""),
  severity: level,
  message: text.min(1),
});

const evidenceSchema = z.object({
  criterion: z.int(),
  result: z.enum(["pass", "fail", "not_checked"]),
  evidence: text.default(""),
});

export const researchSchema = reportSchema.extend({
  outside_question: text.default(""),
  sources: z.array(line).max(100).default([]),
});

export const planSchema = reportSchema.extend({
  todos: z.array(plannedTodoSchema).max(MAX_TODOS).default([]),
  consult: z.enum(["nobody", "research", "designer", "architect"]).default("nobody"),
  document: text.default(""),
  milestone: text.default(""),
});

export const sourcingSchema = reportSchema.extend({
  goal_met: z.boolean().default(false),
  milestone: text.default(""),
  requirements: z.array(line).max(MAX_TODOS).default([]),
});

export const buildSchema = reportSchema.extend({ commit_message: text.default(""), reopen });

/** Review and QA are shown the same shape, since a difference in tools would cost QA the cached diff. */
export const verdictSchema = reportSchema.extend({
  findings: z.array(findingSchema).max(100).default([]),
  evidence: z.array(evidenceSchema).max(200).default([]),
  reopen,
});

export type RoleReport = z.output<typeof reportSchema>;
export type Outcome = RoleReport["outcome"];
export type Reopen = z.output<typeof reopen>;
export type PlannedTodo = z.output<typeof plannedTodoSchema>;
export type Finding = z.output<typeof findingSchema>;
export type Evidence = z.output<typeof evidenceSchema>;
export type Research = z.output<typeof researchSchema>;
export type Plan = z.output<typeof planSchema>;
export type Build = z.output<typeof buildSchema>;
export type Verdict = z.output<typeof verdictSchema>;
export type Sourcing = z.output<typeof sourcingSchema>;
