import type { Estimate } from "../cost/estimate.ts";
import { waysOn } from "../cost/estimate-halt.ts";
import { personaFor } from "../roles/personas.ts";
import type { StepName } from "../workflow/vocabulary.ts";

export type EstimateView = ReturnType<typeof viewEstimate>;
type Band = Estimate["sizes"]["medium"];

/** What `estimate --json` prints. `steps`, `dominant` and the graph are those of medium work. */
export function viewEstimate(
  estimate: Estimate,
  context: {
    stances: Estimate[];
    family: string | undefined;
    assumed: boolean;
    day: { usd: number; left_usd: number };
  },
) {
  const { small, medium, large } = estimate.sizes;
  const sizes = { small: withTools(small), medium: withTools(medium), large: withTools(large) };
  const dollars = ({ cold_usd, warm_usd }: Band) => ({ cold_usd, warm_usd });
  return {
    ...estimate,
    family: context.family ?? null,
    family_assumed: context.assumed,
    steps: sizes.medium.steps,
    sizes,
    dominant: dominantCost(medium),
    stances: context.stances.map(({ stance, sizes, cap }) => ({
      stance,
      small: dollars(sizes.small),
      medium: dollars(sizes.medium),
      large: dollars(sizes.large),
      fits: cap.applies ? cap.fits : null,
    })),
    cap: { ...estimate.cap, ways_on: estimate.cap.halts ? waysOn(estimate) : [] },
    day_cap: context.day,
    mermaid: mermaidGraph(sizes.medium.steps),
  };
}

function withTools(band: Band) {
  const steps = band.steps.map((step) => ({ ...step, tools: step.tools ?? personaFor(step.step as StepName).tools }));
  return { ...band, steps };
}

function dominantCost({ steps, cold_usd: total, usd_by_token }: Band) {
  const [step] = steps.toSorted((a, b) => (b.cold_usd ?? 0) - (a.cold_usd ?? 0));
  const [[kind, usd] = ["", 0]] = Object.entries(usd_by_token).sort(([, a], [, b]) => b - a);
  if (!step || !total) return null;
  return {
    step: step.step,
    step_share: (step.cold_usd ?? 0) / total,
    tokens: usd > 0 ? kind : null,
    tokens_share: usd / total,
  };
}

/** Lenses run side by side, and every other step follows the ones before it. */
function mermaidGraph(steps: ReturnType<typeof withTools>["steps"]): string {
  const escaped = (text: string) => text.replace(/[^\w ,./-]/gu, (letter) => `#${letter.codePointAt(0)};`);
  const nodes = steps.map(({ step, runs, tools, effort, ...rest }, index) => {
    const lines = [
      `${step}${runs > 1 ? ` x${runs}` : ""}`,
      `${rest.class}, effort ${effort}`,
      tools.join(", ") || "no tools",
    ];
    return `s${index}["${lines.map(escaped).join("<br/>")}"]:::${rest.class}`;
  });
  const lenses = steps.flatMap(({ step }, index) => (step.startsWith("lens_") ? index : []));
  const edges = steps.flatMap((_, index) => {
    if (index === 0 || lenses.includes(index)) return [];
    return (lenses.includes(index - 1) ? lenses : [index - 1]).map((before) => `s${before} --> s${index}`);
  });
  const colours = Object.entries({ heavy: "#fcc", mid: "#ccf", trivial: "#cfc" }).map(
    ([name, fill]) => `classDef ${name} fill:${fill},color:#000`,
  );
  return ["flowchart LR", ...nodes, ...edges, ...colours].join("\n  ");
}
