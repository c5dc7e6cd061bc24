import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { PROJECT_FILES } from "../config/squad/files.ts";
import { turnPrompt } from "../context/squad/brief.ts";
import type { Worktree } from "../repo/worktree.ts";
import { squadPersona } from "../roles/squad/personas.ts";
import { JobError } from "../workflow/failure.ts";
import type { StepSpec } from "../workflow/job.ts";
import { evidenceProblems } from "../workflow/result-checks.ts";
import type { Turn } from "../workflow/squad/jobs.ts";
import { requirementsOf } from "../workflow/squad/memory.ts";
import { SHOWN_SCHEMAS, type TurnResult, turnSchema } from "../workflow/squad/results.ts";
import { acceptor } from "./accept.ts";
import { keepingTree, prepareStep } from "./role-step.ts";
import { runAgent } from "./run-agent.ts";
import type { Site } from "./site.ts";

const RECORDS_FOLDER = ".tightship-records";
const OPERATION_OF = { added: "create", modified: "write", deleted: "delete" } as const;

/** Runs one agent's turn in a squad. `keep` is given a builder's tree even when the turn fails. */
export async function runTurn(
  site: Site,
  spec: StepSpec,
  turn: Turn,
  keep: (tree: string) => void,
): Promise<TurnResult> {
  const { member, profile, memory, from } = turn;
  const { prompt: persona, tools, access } = squadPersona(turn);
  const planned = memory.plan.flatMap(({ files }) => files);
  const { worktree, material } = await prepareStep(site, spec, { tools, planned });
  const canRecall = site.order.agent?.model.backend === "api";
  const howToOpen = `For the whole of anything shortened, ${canRecall ? "`recall` its id" : `read ${RECORDS_FOLDER}/ID.txt`}.`;
  const { prompt, records, tokens } = turnPrompt({ brief: spec.brief, turn, persona, material, howToOpen });
  if (!canRecall) lendRecords(worktree, records);

  const owesEvidence = member.role === "qa" && profile.qualityGates.includes("comprehensive_testing");
  const { accept } = acceptor(turnSchema, (report) =>
    evidenceProblems(report, owesEvidence ? requirementsOf(memory).length : 0),
  );
  const ask = () =>
    runAgent(site, worktree, { prompt, tools, access, records, accept, schema: SHOWN_SCHEMAS[member.role] }).catch(
      (error) => outOfCalls(turn, error),
    );
  if (access === "read") return { type: "turn", report: await ask(), tree: from, changes: [], refused: [], tokens };

  const { result, tree } = await keepingTree(site, worktree, keep, async () => {
    const report = await ask();
    return { report, refused: await undoForbidden(site, worktree, turn) };
  });
  return { type: "turn", ...result, tree, changes: await site.clone.changes(from, tree), tokens };
}

/** Where the project limits an agent's replies, reaching the limit passes the turn on, and stops nothing. */
function outOfCalls({ tuning }: Turn, error: unknown) {
  if (!(tuning.callsPerTurn && error instanceof JobError && error.failure.cause === "call_limit")) throw error;
  const summary = "(This turn used up its replies before it reported. The files hold what it did.)";
  return turnSchema.parse({ summary, outcome: "revise" });
}

/** A shell can do what no tool was given for, so the diff decides. The owner's own inputs are nobody's to change. */
async function undoForbidden({ clone, order }: Site, worktree: Worktree, { member, from }: Turn) {
  const inputs = Object.values(PROJECT_FILES).map((name) => posix.join(order.work.target.subfolder, name));
  const refused = (await clone.changes(from, await worktree.snapshot())).filter(
    ({ path, status }) => !member.operations.includes(OPERATION_OF[status]) || inputs.includes(path),
  );
  const paths = refused.map(({ path }) => path);
  if (paths.length > 0) await worktree.replace(paths, from);
  return refused;
}

/** A CLI has no `recall`, so it gets the same texts as files that git ignores. */
function lendRecords({ dir }: Worktree, records: Record<string, string>): void {
  const folder = join(dir, RECORDS_FOLDER);
  // The repository could hold a link of this name.
  if (lstatSync(folder, { throwIfNoEntry: false })) return;
  mkdirSync(folder);
  writeFileSync(join(folder, ".gitignore"), "*\n");
  for (const [id, text] of Object.entries(records)) writeFileSync(join(folder, `${id}.txt`), text);
}
