import { personaFor } from "../roles/personas.ts";
import type { JobResult, StepSpec } from "../workflow/job.ts";
import { readingSchema } from "../workflow/parser.ts";
import { acceptor } from "./accept.ts";
import { runAgent } from "./run-agent.ts";
import type { Desk } from "./site.ts";

/** It has no tools and no worktree, and is told nothing of the repository. */
export async function runParser(desk: Desk, { step, brief }: StepSpec): Promise<JobResult> {
  const { prompt: system, tools, access } = personaFor(step);
  const prompt = { system, shared: "", own: brief.task, hasSibling: false, scope: "" };
  const task = { prompt, tools, access, maxOutputTokens: 2_000, ...acceptor(readingSchema) };
  return { type: "reading", report: await runAgent(desk, undefined, task) };
}
