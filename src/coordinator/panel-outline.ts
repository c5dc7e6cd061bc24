import type { Config } from "../config/schema.ts";
import type { LensOutline } from "../cost/estimate-outline.ts";
import { LENS_TOOLS, type Lens } from "../review/lenses.ts";
import type { Stance } from "../workflow/vocabulary.ts";

/** The usual size of an outline of a diff. */
const OUTLINE_TOKENS = 500;

/** With no diff to match their globs against, every lens is taken to see all of it. */
export function panelOutline(lenses: readonly Lens[], stance: Stance, config: Config): LensOutline[] {
  const skipped = config.review.skip_lenses.map((name) => name.toLowerCase());
  return lenses
    .filter(({ name }) => !skipped.includes(name))
    .map((lens) => ({
      name: lens.name,
      class: lens.class,
      tools: stance === "frugal" || lens.outlines ? [] : LENS_TOOLS,
      inputTokens: lens.outlines ? OUTLINE_TOKENS : undefined,
    }));
}
