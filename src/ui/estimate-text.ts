import { formatUsd } from "../cost/caps.ts";
import { SIZES } from "../cost/estimate-loads.ts";
import type { EstimateView } from "./estimate-view.ts";
import { tokenCount } from "./metrics-text.ts";
import { indent, plain, table } from "./text.ts";

const usd = (amount: number | null) => (amount === null ? "unpriced" : formatUsd(amount));
const percent = (share: number) => `${Math.round(share * 100)}%`;

export function estimateText(view: EstimateView): string {
  const { steps, sizes } = view;
  const family = view.family_assumed
    ? ` No login or API key was found, so it assumes the ${view.family} family. Choose another with --family.`
    : view.family && ` The models are the ${view.family} family's.`;
  const stepRows = steps.map((step) => [
    `${step.step}${step.runs > 1 ? ` x${step.runs}` : ""}`,
    ...[step.class, step.effort, step.model, String(step.calls), usd(step.cold_usd), step.tools.join(" ") || "none"],
  ]);
  const sizeRows = SIZES.map((size) => {
    const { steps, calls, input_tokens, output_tokens, cold_usd, warm_usd } = sizes[size];
    const runs = steps.reduce((total, step) => total + step.runs, 0);
    return [
      size,
      String(runs),
      String(calls),
      tokenCount(input_tokens),
      tokenCount(output_tokens),
      usd(cold_usd),
      usd(warm_usd),
    ];
  });
  const stanceRows = view.stances.map((row) => [
    `${row.stance}${row.stance === view.stance ? " *" : ""}`,
    ...SIZES.map((size) => usd(row[size].cold_usd)),
    row.fits ? (row.fits.at(-1) ?? "none") : "-",
  ]);
  return plain(
    [
      `Estimate for a ${view.kind} under the ${view.stance} stance.${family ?? ""}`,
      table([["STEP (MEDIUM WORK)", "CLASS", "EFFORT", "MODEL", "CALLS", "COLD", "TOOLS"], ...stepRows], [4, 5]),
      table([["SIZE", "STEPS", "CALLS", "INPUT", "OUTPUT", "COLD", "WARM"], ...sizeRows], [1, 2, 3, 4, 5, 6]),
      table([["STANCE (COLD)", "SMALL", "MEDIUM", "LARGE", "CAP HOLDS"], ...stanceRows], [1, 2, 3]),
      table(facts(view)),
      view.cap.halts && `It would halt before spending. Three ways on:\n${indent(view.cap.ways_on.join("\n"))}`,
    ]
      .filter(Boolean)
      .join("\n\n"),
  );
}

function facts(view: EstimateView): string[][] {
  const { dominant, steps, day_cap } = view;
  const calibrated = steps.filter((step) => step.calibrated).length;
  const tokens = dominant?.tokens
    ? `; ${dominant.tokens.replace("_", " ")} tokens, ${percent(dominant.tokens_share)}`
    : "";
  return [
    ...(dominant ? [["Dominant cost", `${dominant.step}, ${percent(dominant.step_share)}${tokens}`]] : []),
    ["Cap", capText(view)],
    ["Day cap", `${formatUsd(day_cap.left_usd)} of ${formatUsd(day_cap.usd)} is left`],
    [
      "Basis",
      calibrated > 0
        ? `this workspace's ledger for ${calibrated} of ${steps.length} steps${calibrated < steps.length ? ", assumed token counts for the rest" : ""}`
        : "assumed token counts, until this workspace's ledger has runs of these steps",
    ],
    ["Prices", `as of ${view.prices_date}, or your rate cards`],
  ];
}

function capText({ cap, low_usd, sizes }: EstimateView): string {
  const name = `The ${cap.scope} cap of ${formatUsd(cap.usd)}`;
  if (cap.halts) return `${name} is below the low estimate of ${formatUsd(low_usd)}.`;
  if (sizes.large.cold_usd === null)
    return `${name} cannot bound a model that has no price. Add it to telemetry.rate_cards.`;
  if (!cap.applies) return "On your subscription, dollars are API-equivalent, and tokens and hours bound the work.";
  const largest = cap.fits.at(-1);
  return largest
    ? `${name} holds ${largest} work.`
    : `${name} would probably stop even small work, which resume --cap continues.`;
}
