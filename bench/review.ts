import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect } from "vitest";
import { submit } from "../src/scripted/by-step.ts";
import { openProject } from "../test/support/cli.ts";
import { git } from "../test/support/git.ts";
import { planDiff } from "../test/support/review.ts";
import { releasesRepo } from "../test/support/review-releases.ts";
import { type Figure, timeOf } from "./figure.ts";

/**
 * Cost: the built CLI reviews the diff between two published versions of a package, and a new scripted server, so one
 * with a cold cache, bills it at the rates below. Every call has 1,000 output tokens. Every lens reports a serious
 * finding on a line of its own, so the arbiter runs too. The baseline is the same panel, all heavy and with no cache.
 * The answers are scripted, so this says nothing about what a model would find.
 *
 * Time: reading, scanning for secrets, checking and slicing a diff, which is all that precedes the first call.
 */

const MODELS = { heavy: "claude-opus-4-1", mid: "claude-sonnet-4-6", trivial: "claude-haiku-4-5" };
const RATES = {
  [MODELS.heavy]: { input: 15, output: 75, cacheWrite: 18.75, cacheRead: 1.5 },
  [MODELS.mid]: { input: 3, output: 15, cacheWrite: 3.75, cacheRead: 0.3 },
  [MODELS.trivial]: { input: 1, output: 5, cacheWrite: 1.25, cacheRead: 0.1 },
};
const DIFFS = [
  { name: "ws", versions: ["8.17.1", "8.18.0"], file: "lib/websocket.js", atMost: 0.12 },
  { name: "commander", versions: ["8.3.0", "12.1.0"], file: "lib/command.js", atMost: 0.31 },
];
const LENSES = ["lens_correctness", "lens_security", "lens_coverage", "lens_description"];

async function billOf({ name, versions, file }, settings) {
  const repo = releasesRepo(name, versions);
  const added = git(repo, "diff", ...versions, "--", file).match(/^\+ +\w.{40,}/gm);
  const script = ({ step }) => {
    const quote = added[LENSES.indexOf(step)]?.slice(1);
    const findings = quote ? [{ path: file, quote, severity: "high", message: "This can go wrong. ".repeat(10) }] : [];
    return { ...submit({ findings }), outputTokens: 1_000 };
  };
  const models = Object.fromEntries(Object.entries(MODELS).map(([key, model]) => [key, `anthropic/${model}`]));
  const config = { stance: "frugal", models, ...settings };
  const project = await openProject({ repo, script, config, rates: (model) => RATES[model] });
  const { json } = await project.run("review", versions.join(".."), "--json");
  expect([json.status, project.steps().toSorted()]).toEqual(["completed", ["arbiter", ...LENSES].sort()]);
  expect(json.files.filter(({ reviewed }) => !reviewed)).toEqual([]);
  expect(project.server.calls.map(({ usage }) => usage.output)).toEqual(Array(5).fill(1_000));
  return { usd: project.server.bill(), tokens: countTokens(git(repo, "diff", "-M", ...versions)) };
}

function diffWith(files: number, lines: number): string {
  return Array.from({ length: files }, (_, file) => {
    const added = Array.from(
      { length: lines },
      (_, line) => `+  const value${line} = compute(${file}, "text ${line}");\n`,
    );
    return `--- /dev/null\n+++ b/src/file${file}.js\n@@ -0,0 +1,${lines} @@\n${added.join("")}`;
  }).join("");
}

export async function run(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const diff of DIFFS) {
    const { usd, tokens } = await billOf(diff, {});
    const heavy = { models: { heavy: `anthropic/${MODELS.heavy}` }, prompt_cache: false, caps: { review: 20 } };
    const name = `frugal review of ${diff.name} ${diff.versions.join("..")} (${tokens.toLocaleString("en")} tokens)`;
    const baseline = (await billOf(diff, heavy)).usd;
    figures.push({ name, value: usd, unit: "USD", baseline, target: { atMost: diff.atMost } });
  }
  for (const files of [1, 1_000]) {
    const diff = diffWith(files, 100_000 / files);
    const name = `slicing 100,000 lines in ${files === 1 ? "one file" : "1,000 files"}`;
    figures.push({ name, value: await timeOf(() => planDiff(diff), 5), unit: "ms", target: { atMost: 2_000 } });
  }
  return figures;
}
