import { inputTokens } from "../src/cost/usage.ts";
import { submit } from "../src/scripted/by-step.ts";
import { SMALL_FILES } from "../test/support/small-project.ts";
import { isSignOff, roundOf, squadProject, writeAll } from "../test/support/squad.ts";
import type { Figure } from "./figure.ts";

/**
 * Tokens sent by a squad against the same squad with `token_optimization.enabled: false`, which sends every turn the
 * whole transcript. Both are real runs of the built CLI on scripted answers. The figures are the o200k input tokens of
 * whole requests as the server counted them: system prompt, tools and cached tokens included.
 * Every agent writes about 1,000 tokens a turn, and the pm records one decision a round. Nobody agrees before the last round,
 * and no turn is a sign-off, so the first N rounds of the run are what a run of N rounds sends.
 */

const ROUNDS = 8;
const AUTOSQUAD = { 2: 36, 4: 66, 8: 69 };

export const FIRST_DECISION = "Greetings are stored in greeting.txt, one a line, and never in code.";

const SUBJECTS = [
  "the parser",
  "the output format",
  "error handling",
  "the test suite",
  "the settings file",
  "start-up time",
  "the help text",
];
const REMARKS = [
  "still has a case that nobody has covered, so I looked at how an empty input passes through it",
  "works for the usual input, but I would like one more check before we call it finished",
  "was simpler than expected once the two branches shared a single function",
  "should wait until the basic behaviour is settled, because it would only be rewritten",
  "now matches what the prompt asks for, and I compared it with the examples by hand",
];

function essay(speaker: string, round: number): string {
  const sentences = Array.from({ length: 47 }, (_, index) => {
    const subject = SUBJECTS[(index + round) % SUBJECTS.length];
    return `I think ${subject} ${REMARKS[(index + speaker.length) % REMARKS.length]}.`;
  });
  return `In round ${round} the ${speaker} went over the greeter. ${sentences.join(" ")}`;
}

/** Runs a built-in profile for eight rounds, and returns every call that it made. */
export async function converse(profile: string, optimized: boolean) {
  const speak = (speaker) => (call) => {
    const round = roundOf(call);
    const file = round === 1 ? SMALL_FILES : { [`part-${round}.txt`]: `Greeting number ${round}\n` };
    const decision =
      round === 1 && speaker === "pm"
        ? FIRST_DECISION
        : `The ${speaker} settles ${SUBJECTS[round % 7]} in round ${round}.`;
    const decisions = speaker === "pm" ? [decision] : [];
    const report = submit({ summary: essay(speaker, round), outcome: "revise", decisions });
    return speaker === "engineer" && !isSignOff(call) ? { tools: [...writeAll(file).tools, ...report.tools] } : report;
  };
  const steps = Object.fromEntries(["pm", "engineer", "architect", "qa"].map((type) => [`squad_${type}`, speak(type)]));
  const files = { "autogen_config.yaml": `token_optimization: {enabled: ${optimized}}` };
  const project = await squadProject(steps, { files });
  const { json } = await project.squad("--profile", profile, "--rounds", String(ROUNDS));
  if (json.cause !== "round_limit") throw new Error(json.reason);
  return project.server.calls;
}

export function percentFewer(ours, full, counts: (round: number) => boolean): number {
  const sent = (calls) =>
    calls.filter((call) => counts(roundOf(call))).reduce((sum, call) => sum + inputTokens(call.usage), 0);
  return 100 * (1 - sent(ours) / sent(full));
}

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const profile of ["mvp-team", "full-stack"]) {
    const [ours, full] = [await converse(profile, true), await converse(profile, false)];
    const written = ours.reduce((sum, call) => sum + call.usage.output, 0) / ours.length;
    figures.push({ name: `${profile}: written in a turn`, value: written, unit: "tokens" });
    for (const [last, baseline] of Object.entries(AUTOSQUAD).map(([rounds, share]) => [Number(rounds), share])) {
      figures.push(
        {
          name: `${profile}: sent in round ${last}`,
          value: percentFewer(ours, full, (round) => round === last),
          unit: "% fewer",
          baseline,
          target: last === ROUNDS ? { atLeast: 85 } : undefined,
        },
        {
          name: `${profile}: sent in ${last} rounds`,
          value: percentFewer(ours, full, (round) => round <= last),
          unit: "% fewer",
          baseline,
        },
      );
    }
  }
  return figures;
}
