import type { z } from "zod";
import { lendSkills } from "../config/skills.ts";
import { stepPrompt } from "../context/brief.ts";
import { ensureSetup } from "../repo/setup.ts";
import type { Worktree } from "../repo/worktree.ts";
import { personaFor } from "../roles/personas.ts";
import { type JobResult, STEP_RESULTS, type StepSpec } from "../workflow/job.ts";
import { evidenceProblems, milestoneProblems, planProblems } from "../workflow/result-checks.ts";
import {
  buildSchema,
  planSchema,
  reportSchema,
  researchSchema,
  sourcingSchema,
  verdictSchema,
} from "../workflow/results.ts";
import { STEP_ROLES, type ToolName } from "../workflow/vocabulary.ts";
import { acceptor } from "./accept.ts";
import { gatherMaterial } from "./material.ts";
import { runAgent } from "./run-agent.ts";
import { commandOptions, commandsFor, type Site, worktreeAt } from "./site.ts";

/** Runs one role on one brief. `keep` is given a developer's tree even when the step fails. */
export async function runRoleStep(site: Site, spec: StepSpec, keep: (tree: string) => void): Promise<JobResult> {
  const { config } = site.host;
  const { step, brief } = spec;
  const { tools, access } = personaFor(step, brief.purpose);
  const { worktree, material } = await prepareStep(site, spec, { tools, planned: brief.todo?.files });
  const prompt = {
    ...stepPrompt(spec, material, config),
    hasSibling: step === "architect_review",
    scope: config.sprint.id ?? "",
  };
  const ask = <Schema extends z.ZodType>(schema: Schema, check?: (result: z.output<Schema>) => string[]) =>
    runAgent(site, worktree, { prompt, tools, access, ...acceptor(schema, check) });

  switch (STEP_RESULTS[step]) {
    case "research":
      return { type: "research", report: await ask(researchSchema) };
    case "plan":
      return { type: "plan", report: await ask(planSchema, brief.todo ? undefined : planProblems) };
    case "sourcing":
      return { type: "sourcing", report: await ask(sourcingSchema, brief.purpose ? undefined : milestoneProblems) };
    case "reading":
      throw new Error("The parser has a step of its own");
    case "advice":
      return { type: "advice", report: await ask(reportSchema) };
    case "verdict": {
      const criteria = step === "qa_validation" ? (brief.todo?.acceptance_criteria.length ?? 0) : 0;
      return { type: "verdict", report: await ask(verdictSchema, (verdict) => evidenceProblems(verdict, criteria)) };
    }
    case "build": {
      const { result, tree } = await keepingTree(site, worktree, keep, () => ask(buildSchema));
      return { type: "build", report: result, tree };
    }
  }
}

/** A step's worktree, ready for its tools, and what its prompt is made from. */
export async function prepareStep(
  site: Site,
  spec: StepSpec,
  { tools, planned }: { tools: readonly ToolName[]; planned: readonly string[] | undefined },
) {
  const { setup, gates } = await commandsFor(site, spec.place.tree);
  const [worktree, material] = await Promise.all([
    worktreeAt(site, spec.place, planned),
    gatherMaterial(site, spec, gates),
  ]);
  // A set-up that fails here may be what the developer is about to fix, and the gates will report it if not.
  if (tools.includes("bash")) await ensureSetup({ ...commandOptions(site, worktree), setup });
  const skills = tools.includes("read") ? await site.host.files.skills(STEP_ROLES[spec.step]) : [];
  return { worktree, material: { ...material, skills: lendSkills(skills, worktree.dir) } };
}

/** Pins the tree that `build` leaves. If it fails, that tree goes to `keep`. */
export async function keepingTree<Result>(
  { clone, order }: Site,
  worktree: Worktree,
  keep: (tree: string) => void,
  build: () => Promise<Result>,
): Promise<{ result: Result; tree: string }> {
  const pin = async () => {
    const tree = await worktree.snapshot();
    await clone.pin(order.work.id, `built-${order.job.lane}`, tree);
    return tree;
  };
  try {
    return { result: await build(), tree: await pin() };
  } catch (error) {
    await pin().then(keep, () => {});
    throw error;
  }
}
