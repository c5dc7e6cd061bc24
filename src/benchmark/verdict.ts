import { formatUsd } from "../cost/caps.ts";
import type { Mechanism } from "./arms.ts";
import type { Accounts } from "./figures.ts";
import type { Measurement } from "./run.ts";

export const ARMS = ["a", "b"] as const;

export interface Run extends Measurement {
  arm: (typeof ARMS)[number];
  task: string;
  repetition: number;
  /** The folder that was kept. */
  kept: string | null;
}

export interface Doubt {
  cause:
    | "runs_missing"
    | "unfinished"
    | "outcomes_differ"
    | "unsolved"
    | "never_fired"
    | "unreconciled"
    | "usage"
    | "prices";
  message: string;
}

const USD_TOLERANCE = 1e-6;

export const nameOfRun = ({ arm, task, repetition }: Pick<Run, "arm" | "task" | "repetition">) =>
  `${arm.toUpperCase()}, ${task}, repetition ${repetition}`;

export const isSolved = ({ outcome }: Measurement) => outcome.hidden_tests === "passed";

export const outcomeText = ({ outcome }: Measurement) =>
  `${outcome.sprint === "completed" ? "completed" : `stopped (${outcome.sprint})`}, hidden tests ${outcome.hidden_tests.replace("_", " ")}`;

export function costText({ figures, accounts: { ledger } }: Measurement): string {
  if (figures.cost_usd !== null) return formatUsd(figures.cost_usd);
  return ledger.usd > 0 ? `at least ${formatUsd(ledger.usd)}` : "cost unknown";
}

/** Every reason why the arms cannot be compared. With none, they can. */
export function doubtsAbout(runs: readonly Run[], plan: { runs: number; mechanisms: readonly Mechanism[] }): Doubt[] {
  const doubts: Doubt[] = [];
  const doubt = (cause: Doubt["cause"], message: string) => doubts.push({ cause, message });
  if (runs.length < plan.runs) doubt("runs_missing", `Only ${runs.length} of ${plan.runs} runs were made.`);

  for (const run of runs) {
    const { outcome, accounts } = run;
    const { agents, ledger } = accounts;
    const name = nameOfRun(run);
    if (outcome.sprint !== "completed") doubt("unfinished", `${name} did not finish. ${outcome.reason}`.trim());
    for (const gap of gapsIn(accounts)) doubt("unreconciled", `${name} does not reconcile: ${gap}.`);
    if (agents.with_usage < agents.calls)
      doubt("usage", `${name} has usage for only ${agents.with_usage} of ${agents.calls} calls.`);
    if (ledger.priced < ledger.with_usage)
      doubt(
        "prices",
        `${name} has a price for only ${ledger.priced} of ${ledger.with_usage} calls. Add --rate-card-file.`,
      );
    const other = runs.find(
      ({ arm, task, repetition }) => arm === "b" && task === run.task && repetition === run.repetition,
    );
    if (other && outcomeText(other) !== outcomeText(run))
      doubt("outcomes_differ", `The outcomes differ. ${name}: ${outcomeText(run)}. B: ${outcomeText(other)}.`);
  }

  if (runs.length > 0 && runs.every(({ outcome }) => outcome.sprint === "completed") && !runs.some(isSolved))
    doubt("unsolved", "No run passed its hidden tests. The report's JSON has their output.");

  const expected = (mechanism: Mechanism) => runs.length > 0 && plan.mechanisms.includes(mechanism);
  if (expected("window") && !runs.some(({ figures }) => figures.events_omitted > 0))
    doubt("never_fired", "The event window never left an event out of a prompt.");
  if (expected("masking") && !runs.some(({ figures }) => figures.maskings > 0)) {
    // On a CLI only the window can act, which is enough where it is compared too.
    if (runs.some((run) => run.may_mask))
      doubt("never_fired", "Masking never fired: no step was long enough for it to pay.");
    else if (!expected("window")) doubt("never_fired", "Masking never fired: it needs a model on the API loop.");
  }
  return doubts;
}

function gapsIn({ agents, ledger, server }: Accounts): string[] {
  // The server also bills a call that was cut short, which is reported as missing usage.
  const whole = server && agents.with_usage === agents.calls ? server : undefined;
  return [
    agents.calls !== ledger.calls && `the agents made ${agents.calls} calls and the ledger has ${ledger.calls}`,
    agents.with_usage !== ledger.with_usage &&
      `${agents.with_usage} calls gave usage and the ledger has it for ${ledger.with_usage}`,
    whole && whole.calls !== ledger.calls && `the server took ${whole.calls} calls and the ledger has ${ledger.calls}`,
    whole &&
      whole.tokens !== agents.tokens &&
      `the server counted ${whole.tokens} tokens and the agents ${agents.tokens}`,
    whole &&
      whole.usd !== null &&
      Math.abs(whole.usd - ledger.usd) > USD_TOLERANCE &&
      `the server billed $${whole.usd.toFixed(6)} and the ledger has $${ledger.usd.toFixed(6)}`,
  ].filter((gap) => typeof gap === "string");
}
