import { goesToPanel } from "../workflow/todo-job.ts";
import type { Level, ModelClass, Stance, StepName } from "../workflow/vocabulary.ts";
import { type Casting, castingOf, escalates } from "./choose-model.ts";
import { atSize, type Size, usualLoad } from "./estimate-loads.ts";
import type { Load } from "./projection.ts";
import { STANCE_TABLE } from "./stances.ts";

/** What is known of a piece of work before it runs. Whatever is left out is assumed, by size. */
export type Outline = {
  /** The task, milestone or prompt, which every step is sent. */
  taskTokens?: number;
  /** The review panel, which is also the review of a high-risk todo under some stances. */
  lenses?: readonly LensOutline[];
} & (
  | { kind: "request" }
  /** Given a list, planning is over and only those todos are estimated. Given a number, it is still to come. */
  | { kind: "sprint"; todos?: number | readonly { risk: Level }[] }
  /** `parts` is the number of slices that the diff is split into. */
  | { kind: "review"; diffTokens?: number; parts?: number }
  | { kind: "squad"; agents: readonly AgentOutline[]; rounds: number; maxOutputTokens?: number }
);

export interface LensOutline {
  name: string;
  /** Replaces the stance's class for lenses. */
  class?: ModelClass;
  tools: readonly string[];
  /** What it is sent instead of the whole diff, such as a summary. */
  inputTokens?: number;
}

interface AgentOutline extends Casting {
  type: string;
  tools: readonly string[];
}

export interface OutlinedStep {
  step: string;
  casting: Casting;
  load: Load;
  /** Absent for a step of the request workflow, whose role has its own list. */
  tools?: readonly string[];
  /** Steps with the same value, model and effort read `load.shared` from one cache entry. */
  siblings?: string;
  /** Present if the work cannot finish without the step: the tokens that its first call is known to hold. */
  certain?: { tokens: number; uncached?: boolean; maxOutputTokens?: number };
}

const RISK = { small: "low", medium: "medium", large: "high" } as const;

/** The model steps that the work takes at one size, in order. */
export function stepsOf(outline: Outline, stance: Stance, size: Size): OutlinedStep[] {
  const task = outline.taskTokens ?? 0;
  const steps = stepsWithoutTask(outline, stance, size);
  return steps.map(({ load, certain, ...step }) => ({
    ...step,
    load: { ...load, own: load.own + task },
    certain: certain && { ...certain, tokens: certain.tokens + task },
  }));
}

function stepsWithoutTask(outline: Outline, stance: Stance, size: Size): OutlinedStep[] {
  const { lenses = [] } = outline;
  // A planner may answer with no todo at all, so nothing after it is certain.
  const planned = (research: boolean, todos: number) => [
    ...(research ? [roleStep("research_initial", size)] : []),
    { ...roleStep("planner_draft", size), certain: { tokens: 0 } },
    ...Array.from({ length: todos }, (_, todo) => todoSteps({ todo, risk: RISK[size], stance, lenses, size }))
      .flat()
      .map(uncertain),
  ];
  switch (outline.kind) {
    case "request":
      return planned(STANCE_TABLE[stance].route.research, 1);
    case "sprint": {
      const { todos = 5 } = outline;
      if (typeof todos === "number") return planned(true, todos);
      return todos.flatMap(({ risk }, todo) => todoSteps({ todo, risk, stance, lenses, size }));
    }
    case "review":
      return reviewSteps(outline, size);
    case "squad":
      return squadSteps(outline, size);
  }
}

function roleStep(step: StepName, size: Size, casting: Partial<Casting> = {}): OutlinedStep {
  const usual = castingOf(step);
  return { step, casting: { ...usual, ...casting }, load: usualLoad(usual.seat, size) };
}

function uncertain({ certain: _, ...step }: OutlinedStep): OutlinedStep {
  return step;
}

function todoSteps(work: { todo: number; risk: Level; stance: Stance; lenses: readonly LensOutline[]; size: Size }) {
  const { todo, risk, stance, lenses, size } = work;
  const { route } = STANCE_TABLE[stance];
  const certain = (step: StepName) => ({ ...roleStep(step, size, { risk }), certain: { tokens: 0 } });
  const build = certain("developer_build");
  const { calls, prefix, output, results } = build.load;
  // A revision continues the build's session, of which compaction leaves about half.
  const session = { calls: Math.ceil(calls / 3), prefix: prefix + Math.round((calls * (output + results)) / 2) };
  const revisions = Array.from({ length: atSize([0, 1, 2], size) }, (_, earlier) => ({
    ...roleStep("developer_revision", size, { risk, escalated: escalates(earlier + 1) }),
    load: { ...build.load, ...session },
  }));
  const diffTokens = atSize([1_000, 4_000, 15_000], size);
  const check = (name: StepName) => {
    const step = certain(name);
    return { ...step, siblings: `todo ${todo}`, load: { ...step.load, shared: diffTokens } };
  };
  // Which lenses run depends on the files that change.
  const review = goesToPanel({ risk }, { stance })
    ? reviewSteps({ diffTokens, lenses }, size, `todo ${todo}`).map(uncertain)
    : [check("architect_review")];
  return [
    ...(route.guidance.includes(risk) ? [certain("architect_guidance")] : []),
    build,
    ...revisions,
    ...(route.review.includes(risk) ? review : []),
    check("qa_validation"),
  ];
}

function reviewSteps(outline: Omit<Extract<Outline, { kind: "review" }>, "kind">, size: Size, of = ""): OutlinedStep[] {
  const { parts = 1, diffTokens, lenses: panel = [] } = outline;
  const slice = Math.round((diffTokens ?? atSize([1_000, 5_000, 50_000], size)) / parts);
  const lenses = panel.flatMap(({ name, tools, inputTokens, ...lens }): OutlinedStep[] => {
    const usual = usualLoad("lens", size);
    const load = { ...usual, calls: tools.length > 0 ? usual.calls : 1, own: 300 };
    const step = { step: `lens_${name}`, casting: { seat: "lens", class: lens.class } as const, tools };
    if (inputTokens !== undefined) {
      return [{ ...step, load: { ...load, own: load.own + inputTokens }, certain: { tokens: inputTokens } }];
    }
    return Array.from({ length: parts }, (_, part) => ({
      ...step,
      siblings: `${of} part ${part} ${tools}`,
      load: { ...load, shared: slice },
      certain: { tokens: diffTokens === undefined ? 0 : slice, uncached: true },
    }));
  });
  const arbiter = {
    step: "arbiter",
    casting: { seat: "arbiter" } as const,
    tools: [],
    load: usualLoad("arbiter", size),
  };
  // It runs only when there are serious findings to judge.
  return size === "small" || lenses.length === 0 ? lenses : [...lenses, arbiter];
}

/** Rounds end early once every agent is content, so only the first is certain. */
function squadSteps({ agents, rounds, maxOutputTokens }: Extract<Outline, { kind: "squad" }>, size: Size) {
  return Array.from({ length: atSize([1, Math.ceil(rounds / 2), rounds], size) }).flatMap((_, round) =>
    agents.map(
      ({ type, tools, ...casting }): OutlinedStep => ({
        step: `squad_${type}`,
        casting,
        tools,
        load: usualLoad(casting.seat, size === "small" ? size : "medium"),
        certain: round === 0 ? { tokens: 0, maxOutputTokens } : undefined,
      }),
    ),
  );
}
