import { clip } from "../context/markdown.ts";
import { runProgram } from "../sandbox/spawn.ts";
import { timerDelay } from "../timer-delay.ts";
import { JobError } from "../workflow/failure.ts";
import type { JobResult, StepSpec } from "../workflow/job.ts";
import { runRoleStep } from "./role-step.ts";
import type { Site } from "./site.ts";

const MAX_REPORT = 40_000;

/** Looks outside the repository, through the owner's command if there is one, and else the model's own web search. */
export async function researchOutside(site: Site, spec: StepSpec): Promise<JobResult> {
  const { host } = site;
  const { command, ...settings } = host.config.research_defaults;
  const [file, ...args] = command;
  const seconds = file ? settings.callback_timeout : settings.completion_timeout;
  const late = new AbortController();
  // Not a `timeout`, which would be tried again: the plan goes ahead without it.
  const timer = setTimeout(
    () => late.abort(new JobError("rejected", `Outside research did not finish within ${seconds} s.`)),
    timerDelay(seconds * 1000),
  );
  const signal = AbortSignal.any([host.signal, late.signal]);
  try {
    if (!file) return await runRoleStep({ ...site, host: { ...host, signal } }, spec, () => {});
    const input = JSON.stringify({ ...settings, task: spec.brief.task, question: spec.brief.history.at(-1)?.summary });
    const { exitCode, stdout, stderr } = await runProgram({
      file,
      args,
      input,
      signal,
      cwd: host.workspace.root,
      env: host.env,
      maxBytes: 8 << 20,
    });
    if (exitCode !== 0 || stdout.trim() === "") {
      throw new JobError(
        "rejected",
        `The research command gave no report (exit ${exitCode}). ${clip(stderr.trim(), 500)}`,
      );
    }
    return {
      type: "research",
      report: { summary: clip(stdout.trim(), MAX_REPORT), outcome: "advance", outside_question: "", sources: [] },
    };
  } finally {
    clearTimeout(timer);
  }
}
