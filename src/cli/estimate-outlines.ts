import type { Config } from "../config/schema.ts";
import { sizeOf } from "../context/tokens.ts";
import type { Outline } from "../cost/estimate-outline.ts";
import { UsageError } from "../errors.ts";
import { personaFor } from "../roles/personas.ts";
import { listItems, READY } from "../store/backlog.ts";
import type { Store } from "../store/database.ts";
import type { Stance } from "../workflow/vocabulary.ts";

/** What the command line says of the work. It is asked once for each stance, since lenses' tools depend on that. */
export type OutlineSource = (context: { store: Store; config: Config; stance: Stance }) => Outline;

const MOST = 1_000;

function bounded(flag: string, value: number): number {
  if (value > MOST) throw new UsageError(`${flag} is at most ${MOST}.`);
  return value;
}

export function requestOutline(task: string): OutlineSource {
  const taskTokens = sizeOf(task).likely;
  return () => ({ kind: "request", taskTokens });
}

export function sprintOutline({ todos }: { todos?: number }): OutlineSource {
  return ({ store, config }) => ({
    kind: "sprint",
    todos: bounded("--todos", todos ?? (listItems(store, READY, config.sprint.max_items).length || 5)),
  });
}

export function reviewOutline({ tokens }: { tokens?: number }): OutlineSource {
  return ({ stance }) => {
    const tools = stance === "frugal" ? [] : ["list", "read", "search"];
    return {
      kind: "review",
      diffTokens: tokens,
      lenses: [
        ...["correctness", "security", "coverage"].map((name) => ({ name, tools })),
        { name: "description", class: "trivial", tools: [], inputTokens: 500 },
      ],
    };
  };
}

export function squadOutline({ rounds = 3 }: { rounds?: number }): OutlineSource {
  return () => ({
    kind: "squad",
    rounds: bounded("--rounds", rounds),
    agents: [
      { type: "pm", seat: "planner", role: "planner", tools: personaFor("planner_draft").tools },
      { type: "engineer", seat: "developer", role: "developer", tools: personaFor("developer_build").tools },
      { type: "architect", seat: "review", role: "architect", tools: personaFor("architect_review").tools },
    ],
  });
}
