import type { JobResult } from "../job.ts";
import { hear } from "../lane.ts";
import { evidencePerCriterion } from "../result-checks.ts";
import { noteFlakes } from "../todo-pipeline.ts";
import { type Purpose, remember, replan, requirementsOf } from "./memory.ts";
import { agrees, mayFinish, unallowedChanges, worthGuarding } from "./obstacles.ts";
import { type Member, SQUAD_STEPS, writes } from "./profile.ts";
import type { TurnReport, TurnResult } from "./results.ts";
import type { Squad } from "./state.ts";

/**
 * round: (turn -> gates if it changed the tree -> guard?)* -> sign-offs -> commit, or the next round.
 * A sign-off is a read-only turn for an agent whose `advance` is not about the tree as it now is, because it spoke
 * before the last change or sat this round out. So a round's own work can end that round.
 */
export function planTurns(squad: Squad): void {
  const { members, reflectEvery } = squad.profile;
  while (squad.checked && squad.queue.length === 0 && squad.commit === undefined) {
    if (mayFinish(squad)) {
      // The pm has the dearest model, and is spared if a reviewer objects first.
      const silent = members.filter(({ name }) => !agrees(squad, name));
      const next = silent.find(({ role }) => role !== "pm") ?? silent[0];
      if (next) squad.queue.push({ member: next.name, purpose: "sign_off" });
      return;
    }
    if (squad.round >= squad.rounds) return;
    const round = ++squad.round;
    const due = (every: number) => every > 0 && round % every === 0;
    squad.queue = members.flatMap(({ name, role, every }): Squad["queue"] => {
      if (role === "pm" && due(reflectEvery)) return [{ member: name, purpose: "reflection" }];
      return due(every) ? [{ member: name, purpose: "work" }] : [];
    });
  }
}

export function nextTurn({ queue: [cue], profile }: Squad) {
  const member = profile.members.find(({ name }) => name === cue?.member);
  return cue && member && { member, purpose: cue.purpose };
}

export function afterTurn(squad: Squad, { report, tree, changes, refused, tokens }: TurnResult): void {
  const turn = nextTurn(squad);
  if (!turn) throw new Error("A turn ended that was not due");
  const { member, purpose } = turn;
  const { memory, round } = squad;
  memory.talk.push({
    ...{ round, speaker: member.name, purpose, outcome: report.outcome, summary: report.summary, tokens },
    files: changes.map(({ path }) => path),
    refusals: refused.map(({ path, status }) => `${path} may not be ${status}`),
  });
  if (purpose === "guard") {
    afterGuard(squad, report);
    return;
  }
  delete squad.draft;
  if (tree !== squad.tree) takeTree(squad, tree);
  if (writes(member)) squad.message = report.commit_message || squad.message;

  remember(memory, member, round, report);
  if (member.role === "pm") takePlan(squad, report, purpose);
  if (report.outcome === "block") {
    // It keeps its place in the queue, and speaks again with the owner's answer.
    hear(squad.lane, SQUAD_STEPS[member.role], report);
    return;
  }
  if (member.role === "qa") squad.evidence = evidencePerCriterion(report.evidence, requirementsOf(memory).length);
  vote(squad, member.name, refused.length === 0 && passes(squad, member, report));
  squad.queue.shift();
}

/** What failed stays open until QA looks again. What passed is no longer known to. */
function takeTree(squad: Squad, tree: string): void {
  const evidence = squad.evidence.map((entry) =>
    entry.result === "pass" ? { ...entry, result: "not_checked", evidence: "" } : entry,
  );
  Object.assign(squad, { tree, evidence, votes: [] });
  delete squad.checked;
}

export function vote(squad: Squad, by: string, agrees: boolean): void {
  squad.votes = [...squad.votes.filter((other) => other.by !== by), { by, round: squad.round, agrees }];
}

/** What is asked of the project has changed, so nobody has yet agreed that it is met. */
export function withdrawAgreement(squad: Squad): void {
  squad.votes = squad.votes.filter((given) => !given.agrees);
}

function passes({ profile, evidence }: Squad, { role }: Member, report: TurnReport): boolean {
  const owed = role === "qa" && profile.qualityGates.includes("comprehensive_testing") ? evidence : [];
  return (
    report.outcome === "advance" &&
    report.findings.every(({ severity }) => severity !== "high") &&
    [...owed, ...report.evidence].every(({ result }) => result === "pass")
  );
}

function takePlan(squad: Squad, { todos, outcome }: TurnReport, purpose: Purpose): void {
  // New requirements in a sign-off that passes would send everyone round again without end.
  if (purpose === "sign_off" && outcome === "advance") return;
  squad.allowed = [...new Set([...squad.allowed, ...todos.flatMap(({ files }) => files)])];
  const before = JSON.stringify(requirementsOf(squad.memory));
  replan(squad.memory, todos, purpose === "reflection");
  if (JSON.stringify(requirementsOf(squad.memory)) === before) return;
  withdrawAgreement(squad);
  squad.evidence = [];
}

/** The pm's only say here is the file list, so anything but `advance` is a refusal. */
function afterGuard(squad: Squad, { todos, outcome }: TurnReport): void {
  const shown = unallowedChanges(squad).map(({ path }) => path);
  const listed = outcome === "advance" ? todos.flatMap(({ files }) => files) : [];
  squad.allowed.push(...shown.filter((path) => listed.includes(path)));
  squad.shown.push(...shown);
  squad.queue.shift();
}

export function afterGates(squad: Squad, result: Extract<JobResult, { type: "gates" }>): void {
  const { run, changes, guarded, byProducts } = result;
  if (run.tree !== squad.tree) {
    // Gates take by-products out and add lockfiles. That leaves the author's word standing, and nobody else's.
    const author = squad.memory.talk.findLast(({ files }) => files.length > 0)?.speaker;
    Object.assign(squad, { tree: run.tree, votes: squad.votes.filter(({ by }) => by === author) });
  }
  squad.checked = { run, changes, guarded: worthGuarding(squad, guarded, changes) };
  squad.byProducts = [...new Set([...squad.byProducts, ...byProducts])];
  squad.redRuns = run.passed ? 0 : squad.redRuns + 1;
  noteFlakes(squad, result);
  const pm = squad.profile.members.find(({ role }) => role === "pm");
  const unseen = unallowedChanges(squad).some(({ path }) => !squad.shown.includes(path));
  if (pm && run.passed && unseen && squad.queue[0]?.purpose !== "guard")
    squad.queue.unshift({ member: pm.name, purpose: "guard" });
}
