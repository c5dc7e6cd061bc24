import * as fc from "fast-check";
import { STANCE_TABLE } from "../../src/cost/stances.ts";
import { STEP_RESULTS } from "../../src/workflow/job.ts";
import { jobsOf, reduce } from "../../src/workflow/machines.ts";
import { buildSchema, planSchema, researchSchema, verdictSchema } from "../../src/workflow/results.ts";
import { LEVELS, STANCES } from "../../src/workflow/vocabulary.ts";
import { randomFrom } from "./random.ts";
import { panelPassed, panelResult } from "./review-simulation.ts";

export const TERMS = fc
  .record({
    stance: fc.constantFrom(...STANCES),
    limits: fc.record({ advisories: fc.nat(2), revisions: fc.nat(3), reopens: fc.nat(3) }),
    parallel: fc.integer({ min: 1, max: 4 }),
  })
  .map((policy) => ({
    options: {},
    subscriptions: [],
    policy: { ...policy, route: STANCE_TABLE[policy.stance].route },
  }));

const FILES = ["a.js", "b.js", "c.js", "a.test.js"];

/**
 * Runs work to its end on random results, in a random order, and keeps its own record of what was true of each tree.
 * With `owner`, the work is also interrupted, cancelled, answered and resumed at random.
 */
export function simulate(start, seed, { owner, ownerEvents = () => [] }) {
  const random = randomFrom(seed);
  const world = {
    random,
    trouble: random.pick([0.02, 0.1, 0.3, 0.7]),
    ids: 0,
    facts: new Map(),
    sources: new Map(),
    commits: [],
    delivered: [],
  };
  const ran = [];
  let work = start;
  for (let turns = owner ? 6 : 0; ;) {
    const jobs = jobsOf(work);
    const slots = jobs.flatMap(({ spec }) => spec.place?.slot ?? []);
    if (new Set(slots).size !== slots.length) throw new Error("Two jobs share a worktree");
    if (ran.length > 5_000) throw new Error("The work does not end");
    if (turns > 0 && (jobs.length === 0 || random.chance(0.02))) {
      turns--;
      const resume = { type: "resume", terms: { policy: { ...work.policy, checks: random.chance(0.2) ? "new" : "" } } };
      const halt = { type: random.chance(0.1) ? "cancel" : "interrupt" };
      work = reduce(work, random.pick([resume, resume, { ...resume, answer: "Go on." }, halt, ...ownerEvents(work)]));
    } else if (jobs.length === 0) return { work, ran, ...world };
    else {
      const job = random.pick(jobs);
      ran.push(job);
      const failure = {
        cause: random.pick(["cap", "auth", "timeout", "invalid_result", "internal"]),
        message: "It failed.",
      };
      const event = random.chance(world.trouble / 10)
        ? { type: "job_failed", failure, tree: `tree-${++world.ids}` }
        : { type: "job_done", result: resultOf(world, job, work) };
      work = JSON.parse(JSON.stringify(reduce(work, { ...event, job: job.id })));
    }
  }
}

function factsOf(world, lane, tree) {
  const key = `${lane}/${tree}`;
  return world.facts.get(key) ?? world.facts.set(key, {}).get(key);
}

function resultOf(world, { lane, spec }, work) {
  const { random, trouble } = world;
  const bad = () => random.chance(trouble);
  const run = (tree) => ({ tree, passed: !bad(), results: [], setupFailed: false });
  switch (spec.type) {
    case "baseline":
      return { type: "baseline", base: spec.base, run: run("tree-0"), detected: [], byProducts: [] };
    case "gates": {
      const gated = run(spec.place.tree);
      const guarded = bad() ? [{ path: "a.test.js", reason: "rewrites a test", hunks: "" }] : [];
      Object.assign(factsOf(world, lane, gated.tree), { green: gated.passed, guarded });
      const changes = [{ path: random.pick(FILES), status: "modified", added: bad() ? 700 : 3, deleted: 0 }];
      return { type: "gates", run: gated, byProducts: [], changes, guarded, unresolved: bad() ? spec.conflicts : [] };
    }
    case "panel":
    case "lens":
    case "arbiter":
      return panelResult(world, spec, bad, factsOf(world, lane, work.board.todos[lane - 1].tree));
    case "merge": {
      const tree = `tree-${++world.ids}`;
      const conflicts = bad() ? ["a.js"] : [];
      if (conflicts.length === 0) world.sources.set(tree, spec.tree);
      return { type: "merge", tree, conflicts };
    }
    case "commit": {
      const todo = work.board.todos[spec.todo - 1];
      const merged = !factsOf(world, lane, spec.tree).passedQa && world.sources.has(spec.tree);
      const change = factsOf(world, lane, merged ? world.sources.get(spec.tree) : spec.tree);
      world.commits.push({
        ...{ id: `${++world.ids}-commit`, todo: spec.todo, parent: spec.parent, merged },
        green: factsOf(world, lane, spec.tree).green,
        passedQa: change.passedQa,
        reviewedIfDue:
          change.passedReview || panelPassed(change.panel) || !work.policy.route.review.includes(todo.risk),
        guardKept: change.guarded.every(({ path }) => todo.files.includes(path)),
      });
      return { type: "commit", commit: world.commits.at(-1).id };
    }
    case "deliver":
      world.delivered.push(spec.commit);
      return { type: "deliver", branch: spec.branch };
    default:
      return stepResult(world, lane, spec, bad);
  }
}

function stepResult(world, lane, { step, place, brief }, bad) {
  const { random } = world;
  const type = STEP_RESULTS[step];
  const report = {
    summary: "All tests passed.",
    outcome: bad() ? random.pick(["revise", "revise", "reopen", "reopen", "block"]) : "advance",
    reopen: random.pick(["scope", "ux", "architecture", "implementation", "verification"]),
  };
  if (type === "advice") return { type, report };
  if (type === "research")
    return { type, report: researchSchema.parse({ ...report, outside_question: bad() ? "Why?" : "" }) };
  if (type === "build")
    return { type, report: buildSchema.parse(report), tree: bad() ? place.tree : `tree-${++world.ids}` };
  if (type === "plan") {
    const todos = Array.from({ length: random.int(0, 4) }, (_, index) => ({
      title: `Todo ${index + 1}`,
      acceptance_criteria: ["One", "Two"],
      files: [random.pick(FILES)],
      depends_on: index > 0 && random.chance(0.3) ? [random.int(1, index)] : [],
      risk: random.pick(LEVELS),
    }));
    const consult = bad() ? random.pick(["research", "designer", "architect"]) : "nobody";
    return { type, report: planSchema.parse({ ...report, todos, consult }) };
  }
  const criteria = brief.todo.acceptance_criteria.map((_, index) => index + 1);
  const evidence = [...criteria, ...(bad() ? [1] : [])]
    .filter(() => !random.chance(world.trouble / 4))
    .map((criterion) => ({
      criterion,
      result: random.chance(world.trouble / 2) ? random.pick(["fail", "not_checked"]) : "pass",
    }));
  const findings = bad() ? [{ severity: random.pick(LEVELS), message: "A problem." }] : [];
  const clean = report.outcome === "advance" && !findings.some(({ severity }) => severity === "high");
  const shown = criteria.every((number) => evidence.some(({ criterion }) => criterion === number));
  const facts = factsOf(world, lane, place.tree);
  if (step === "architect_review") facts.passedReview = clean;
  else facts.passedQa = clean && shown && evidence.every(({ result }) => result === "pass");
  return { type, report: verdictSchema.parse({ ...report, evidence, findings }) };
}
