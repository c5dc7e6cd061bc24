import { z } from "zod";
import type { FileChange } from "../evidence.ts";
import { buildSchema, planSchema, reportSchema, verdictSchema } from "../results.ts";
import type { SquadRole } from "./profile.ts";

const lines = z.array(z.string().trim().min(1).max(2_000)).max(20).default([]);
const { findings, evidence } = verdictSchema.shape;
const todo = planSchema.shape.todos.unwrap().element.pick({ title: true, acceptance_criteria: true, files: true });

/** A turn's result. Every field but the first two has a default, and a role is shown only its own. */
export const turnSchema = reportSchema.extend({
  decisions: lines,
  closes: lines,
  todos: z.array(todo).max(50).default([]),
  commit_message: buildSchema.shape.commit_message,
  findings,
  evidence,
});

const everyone = { summary: true, outcome: true, decisions: true, closes: true } as const;

export const SHOWN_SCHEMAS = {
  pm: turnSchema.pick({ ...everyone, todos: true }),
  engineer: turnSchema.pick({ ...everyone, commit_message: true }),
  architect: turnSchema.pick({ ...everyone, findings: true }),
  qa: turnSchema.pick({ ...everyone, findings: true, evidence: true }),
} satisfies Record<SquadRole, z.ZodType>;

export type TurnReport = z.output<typeof turnSchema>;
export type Goal = z.output<typeof todo>;

export interface TurnResult {
  type: "turn";
  report: TurnReport;
  /** The tree that the turn left, and how it differs from the one that it found. */
  tree: string;
  changes: FileChange[];
  /** Changes that the agent may not make, and that were undone. */
  refused: FileChange[];
  /** The size of its brief, and of the same brief with the whole transcript. */
  tokens: { sent: number; full: number };
}
