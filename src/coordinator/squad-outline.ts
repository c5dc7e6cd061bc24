import { sizeOf } from "../context/tokens.ts";
import { castingOf } from "../cost/choose-model.ts";
import type { Outline } from "../cost/estimate-outline.ts";
import { squadPersona } from "../roles/squad/personas.ts";
import type { RunOptions } from "../workflow/run-options.ts";
import { SQUAD_STEPS } from "../workflow/squad/profile.ts";
import type { Squad } from "../workflow/squad/state.ts";

/** What an estimate needs of a squad, whether or not it has started. */
export function squadOutline(
  squad: Pick<Squad, "profile" | "tuning" | "rounds" | "prompt"> & { options: RunOptions },
): Outline {
  const { profile, tuning, rounds, prompt, options } = squad;
  const agents = profile.members.map((member) => ({
    type: member.type,
    ...castingOf(SQUAD_STEPS[member.role]),
    tools: squadPersona({ member, purpose: "work", profile, tuning }).tools,
  }));
  return { kind: "squad", agents, rounds, taskTokens: sizeOf(prompt).likely, maxOutputTokens: options.outputTokens };
}
