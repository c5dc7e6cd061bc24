import type { Config } from "../config/schema.ts";
import {
  type InternalRole,
  type Level,
  type ModelClass,
  ROLES,
  type Role,
  STEP_ROLES,
  type Stance,
  type StepName,
} from "../workflow/vocabulary.ts";
import { FAMILIES } from "./families.ts";
import { type Model, parseModelId } from "./model.ts";
import { isPriced } from "./prices.ts";
import { type Seat, STANCE_TABLE, STEP_SEATS } from "./stances.ts";

/** Everything that decides models for one piece of work. */
export interface Lineup {
  config: Config;
  stance: Stance;
  /** `--model`, which every role then uses. */
  model?: string;
  family: string | undefined;
}

export interface Casting {
  seat: Seat;
  /** The role whose `role_defaults` apply, where there is one. */
  role?: Role | InternalRole;
  risk?: Level;
  /** Replaces the seat's class. */
  class?: ModelClass;
  escalated?: boolean;
}

export function castingOf(step: StepName): Casting {
  return { seat: STEP_SEATS[step], role: STEP_ROLES[step] };
}

/** Whether the developer moves up one class, if the cap allows. */
export function escalates(failedAttempts: number): boolean {
  return failedAttempts >= 2;
}

const NEXT_CLASS = { trivial: "mid", mid: "heavy", heavy: "heavy" } as const;
const NEAREST_CLASSES: Record<ModelClass, ModelClass[]> = {
  trivial: ["trivial", "mid", "heavy"],
  mid: ["mid", "heavy", "trivial"],
  heavy: ["heavy", "mid", "trivial"],
};

/** Undefined when nothing names a model for this seat and no family is available. */
export function chooseModel(lineup: Lineup, casting: Casting): Model | undefined {
  const { config } = lineup;
  const seat = STANCE_TABLE[lineup.stance].seats[casting.seat];
  const usual = casting.class ?? (casting.risk === "high" ? seat.atHighRisk : undefined) ?? seat.class;
  const modelClass = casting.escalated ? NEXT_CLASS[usual] : usual;
  const own = casting.role && { ...config.role_defaults, ...config.internal_agent_defaults }[casting.role];
  const id = lineup.model ?? own?.model ?? modelOfClass(lineup, modelClass);
  return id === undefined
    ? undefined
    : { ...parseModelId(id), class: modelClass, effort: own?.reasoning ?? seat.effort };
}

/** An owner who names any class has chosen where their code goes, so the other classes stay with those models. */
function modelOfClass({ config, family }: Lineup, modelClass: ModelClass): string | undefined {
  const named = NEAREST_CLASSES[modelClass].map((near) => config.models[near]).find((id) => id !== undefined);
  const ofFamily = family === undefined ? undefined : FAMILIES[family]?.[modelClass];
  return named ?? ofFamily ?? ROLES.map((role) => config.role_defaults[role]?.model).find((id) => id !== undefined);
}

/** Whether any role is left for a provider family to fill. */
export function needsFamily({ config, model }: Pick<Lineup, "config" | "model">): boolean {
  const named = model !== undefined || Object.values(config.models).some((id) => id !== undefined);
  return !named && ROLES.some((role) => config.role_defaults[role]?.model === undefined);
}

/** A summary holds the step's content, so it goes to a cheaper model only at the same provider. */
export function summarizerFor(lineup: Lineup, model: Model): Model {
  const cheap = chooseModel(lineup, { seat: "intake", class: "trivial" });
  const sameProvider = cheap?.backend === "api" && model.backend === "api" && cheap.provider === model.provider;
  // A model with no price would take the summary out from under the cap.
  return sameProvider && (isPriced(cheap, lineup.config) || !isPriced(model, lineup.config)) ? cheap : model;
}
