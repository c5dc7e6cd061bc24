import type { Config } from "../config/schema.ts";
import { type Model, parseModelId } from "../cost/model.ts";
import type { Failure } from "../workflow/failure.ts";

/** One failed try is often a blip, and a fallback starts the step's conversation afresh. */
const OUTAGES_BEFORE_FALLBACK = 2;

/** Each role's fallback, where it has one. */
export function fallbacksOf({ role_defaults, internal_agent_defaults }: Config): Record<string, string | undefined> {
  const roles = Object.entries({ ...role_defaults, ...internal_agent_defaults });
  return Object.fromEntries(roles.map(([role, settings]) => [role, settings.fallback]));
}

export function callsForFallback({ cause }: Failure, outages: number, givenUp: boolean): boolean {
  return cause === "outage"
    ? givenUp || outages >= OUTAGES_BEFORE_FALLBACK
    : cause === "quota" || cause === "auth" || cause === "rejected";
}

/** The same seat, on another model, which also writes its own summaries. */
export function onFallback<Cast extends { model: Model; summarizer: Model }>(cast: Cast, id: string): Cast {
  const model = { ...parseModelId(id), class: cast.model.class, effort: cast.model.effort };
  return { ...cast, model, summarizer: model };
}
