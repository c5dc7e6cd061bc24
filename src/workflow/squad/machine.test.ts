import * as fc from "fast-check";
import { expect, test } from "vitest";
import { randomFrom } from "../../../test/support/random.ts";
import { jobsOf, reduce, standingOf } from "../machines.ts";
import { NO_MEMORY } from "../review-findings.ts";
import { requirementsOf } from "./memory.ts";
import { QUALITY_GATES } from "./profile.ts";
import { turnSchema } from "./results.ts";
import { newSquad } from "./state.ts";

const SEED = 20270102;
const target = { repository: "/repository", subfolder: "", base: "commit-0", baseBranch: "main", earlier: [] };
const tuning = { runsCommands: true, display: {} };
const terms = { policy: { checks: "" } };
const TEST_GATE = { command: "make test", advisory: false };

const member = (role, fields = {}) => ({
  ...{ name: role, type: role, role, every: 1 },
  operations: role === "engineer" ? ["read", "write"] : ["read"],
  ...fields,
});

function squadOf(members, { rounds = 3, reflectEvery = 0, qualityGates = [] } = {}) {
  const profile = { name: "own", members, reflectEvery, qualityGates };
  return newSquad({ ...terms, id: "q-1", prompt: "Build it", target, profile, tuning, rounds });
}

const squads = fc
  .record({
    others: fc.shuffledSubarray(["pm", "architect", "qa", "engineer"]),
    every: fc.array(fc.nat(3), { minLength: 4, maxLength: 4 }),
    rounds: fc.integer({ min: 1, max: 5 }),
    reflectEvery: fc.nat(3),
    qualityGates: fc.subarray([...QUALITY_GATES]),
    position: fc.nat(4),
  })
  .map(({ others, every, position, ...workflow }) => {
    const members = others.map((role, index) => member(role, { name: `${role} ${index}`, every: every[index] }));
    return squadOf(members.toSpliced(position, 0, member("engineer")), workflow);
  });

/** Runs a squad to its end on random results, and keeps its own record of what has happened since the tree last changed. */
function simulate(start, seed, { owner = false, trouble }) {
  const random = randomFrom(seed);
  const bad = () => random.chance(trouble);
  const world = { tree: "tree-0", passed: new Set(), gates: undefined, trees: 0 };
  const ran = [];
  const commits = [];

  function turnResult({ member, purpose, memory, from }) {
    const builds = member.role === "engineer" && purpose === "work" && !bad();
    // A later turn may bring an earlier tree back, which revives no earlier word on it.
    const tree = builds ? `tree-${bad() ? random.int(1, world.trees + 1) : ++world.trees}` : from;
    if (tree !== world.tree) Object.assign(world, { tree, passed: new Set(), gates: undefined });
    const criteria = requirementsOf(memory).map((_, index) => index + 1);
    const report = turnSchema.parse({
      summary: "All tests passed.",
      outcome: bad() ? random.pick(["revise", "revise", "revise", "reopen", "block"]) : "advance",
      findings: bad() ? [{ severity: random.pick(["low", "high"]), message: "A problem." }] : [],
      evidence: criteria.filter(() => !bad()).map((criterion) => ({ criterion, result: bad() ? "fail" : "pass" })),
      todos: bad()
        ? [{ title: `Todo ${random.int(1, 3)}`, acceptance_criteria: ["One"], files: bad() ? ["a.test.js"] : [] }]
        : [],
    });
    const refused = builds && bad() ? [{ path: "a.js", status: "deleted" }] : [];
    const owed = member.role === "qa" && start.profile.qualityGates.includes("comprehensive_testing");
    const clean =
      report.outcome === "advance" &&
      refused.length === 0 &&
      report.findings.every(({ severity }) => severity !== "high") &&
      report.evidence.every(({ result }) => result === "pass") &&
      (!owed || report.evidence.length === criteria.length);
    if (member.role === "pm") world.allowed ||= report.todos.some(({ files }) => files.length > 0);
    if (purpose !== "guard") world.passed[clean ? "add" : "delete"](member.name);
    const changes = tree === from ? [] : [{ path: "a.js", status: "modified" }];
    return { type: "turn", report, tree, changes, refused, tokens: { sent: 1, full: 1 } };
  }

  function resultOf(spec) {
    const run = (tree) => {
      const passed = !bad();
      const results = passed && bad() ? [] : [{ ...TEST_GATE, status: passed ? "passed" : "failed" }];
      return { tree, passed, results, setupFailed: false };
    };
    switch (spec.type) {
      case "baseline":
        return { type: "baseline", base: spec.base, run: run("tree-0"), detected: [], byProducts: [] };
      case "gates": {
        const guarded = bad() ? [{ path: "a.test.js", reason: "rewrites a test", hunks: "" }] : [];
        const changes = spec.place.tree === "tree-0" ? [] : [{ path: "a.js", status: "modified" }];
        world.gates = { run: run(spec.place.tree), guarded };
        return { type: "gates", ...world.gates, changes, byProducts: [], unresolved: [] };
      }
      case "panel": {
        const calls = [{ lens: "security", slice: 0, files: [], marks: [], rechecks: [] }];
        return { type: "panel", plan: { files: [], calls, checked: [], memory: NO_MEMORY, notes: [] } };
      }
      case "lens": {
        const outcome = bad() ? "revise" : "advance";
        world.passed[outcome === "advance" ? "add" : "delete"]("panel");
        return { type: "lens", report: { summary: "Looked.", outcome }, remarks: [] };
      }
      case "arbiter":
        return { type: "arbiter", report: { summary: "Judged.", outcome: "advance" }, rulings: [] };
      case "commit":
        commits.push({ ...structuredClone(world), committed: spec.tree });
        return { type: "commit", commit: "commit-1" };
      case "deliver":
        return { type: "deliver", branch: spec.branch };
      default:
        return turnResult(spec.brief.turn);
    }
  }

  let work = start;
  for (let turns = owner ? 8 : 0; ;) {
    const [job, second] = jobsOf(work);
    if (second || ran.length > 2_000) throw new Error("The squad runs two jobs at once, or does not end");
    if (turns > 0 && (!job || random.chance(0.03))) {
      turns--;
      const resume = { type: "resume", terms: random.chance(0.2) ? { policy: { checks: `gate ${turns}` } } : terms };
      const more = { type: "retune", tuning, rounds: random.int(0, 2) };
      const halt = { type: random.chance(0.1) ? "cancel" : "interrupt" };
      work = random
        .pick([[resume, more], [resume, more], [{ ...resume, answer: "Go on." }], [halt]])
        .reduce(reduce, work);
    } else if (!job) return { work, ran, commits };
    else {
      const failed = random.chance(trouble / 10);
      if (!failed) ran.push(job);
      const event = failed
        ? { type: "job_failed", failure: { cause: random.pick(["cap", "timeout"]), message: "It failed." } }
        : { type: "job_done", result: resultOf(job.spec) };
      work = JSON.parse(JSON.stringify(reduce(work, { ...event, job: job.id })));
    }
  }
}

const turnsOf = (ran) => ran.flatMap(({ spec }) => spec.brief?.turn ?? []);
const troubles = fc.constantFrom(0.02, 0.1, 0.3);

test("every squad ends within its rounds, in which each agent has at most one turn and one sign-off", async () => {
  const endings = new Set();
  await fc.assert(
    fc.property(squads, fc.integer(), troubles, (start, seed, trouble) => {
      const { work, ran } = simulate(start, seed, { trouble });
      const turns = turnsOf(ran).filter(({ purpose }) => purpose !== "guard");
      const keys = turns.map(({ round, member, purpose }) => `${round} ${member.name} ${purpose === "sign_off"}`);
      expect(new Set(keys).size).toBe(keys.length);
      expect(work.round).toBeLessThanOrEqual(start.rounds);
      const { status, cause, reason } = standingOf(work);
      expect([status, cause, reason]).toEqual(expect.not.arrayContaining(["running", "interrupted", ""]));
      endings.add(cause ?? status);
    }),
    { seed: SEED, numRuns: 800 },
  );
  expect([...endings]).toEqual(expect.arrayContaining(["completed", "round_limit", "question", "cap"]));
});

test("only a tree that is green, guarded and passed by everyone since it last changed is committed, whatever the owner does", async () => {
  let delivered = 0;
  await fc.assert(
    fc.property(squads, fc.integer(), troubles, (start, seed, trouble) => {
      const { work, ran, commits } = simulate(start, seed, { owner: true, trouble });
      const { members, qualityGates } = start.profile;
      const judges = [
        ...members.map(({ name }) => name),
        ...(qualityGates.includes("security_review") ? ["panel"] : []),
      ];
      expect(commits.length).toBeLessThanOrEqual(1);
      for (const { committed, tree, gates, passed, allowed } of commits) {
        expect(gates.run).toMatchObject({ tree: committed, passed: true });
        expect(committed).toBe(tree);
        expect([...passed].sort()).toEqual(judges.sort());
        expect(gates.guarded.length === 0 || allowed).toBe(true);
        if (qualityGates.some((gate) => gate.endsWith("_testing"))) expect(gates.run.results).not.toEqual([]);
      }
      expect(new Set(ran.map(({ id }) => id)).size).toBe(ran.length);
      expect(standingOf(work).status === "completed").toBe(ran.some(({ spec }) => spec.type === "deliver"));
      delivered += commits.length;
    }),
    { seed: SEED, numRuns: 800 },
  );
  expect(delivered).toBeGreaterThan(300);
});

test("good work is delivered in the round that makes it, however rarely an agent reviews", async () => {
  await fc.assert(
    fc.property(squads, (start) => {
      const { work } = simulate({ ...start, rounds: 1 }, 1, { trouble: 0 });
      expect(standingOf(work).status).toBe("completed");
    }),
    { seed: SEED },
  );
  const team = [member("pm"), member("engineer"), member("architect", { every: 2 }), member("qa")];
  const { ran } = simulate(squadOf(team, { rounds: 1 }), 1, { trouble: 0 });
  expect(turnsOf(ran).map(({ member, purpose }) => `${member.name} ${purpose}`)).toEqual([
    "pm work",
    "engineer work",
    "qa work",
    "architect sign_off",
    "pm sign_off",
  ]);
});

test("a turn that is cut short keeps its name and its files, even when the owner changes the gates", () => {
  const run = { tree: "tree-0", passed: true, results: [], setupFailed: false };
  const finish = (work, event) => reduce(work, { type: "job_done", job: jobsOf(work)[0].id, ...event });
  const started = finish(squadOf([member("engineer")]), {
    result: { type: "baseline", base: "commit-0", run, detected: [], byProducts: [] },
  });
  const stopped = finish(started, { type: "job_failed", failure: { cause: "cap", message: "Cap." }, tree: "half" });
  const resumed = reduce(stopped, { type: "resume", terms: { policy: { checks: "make check" } } });
  const gated = finish(resumed, { result: { type: "gates", run, changes: [], guarded: [], byProducts: [] } });
  expect(jobsOf(gated)).toMatchObject([
    { id: jobsOf(started)[0].id, spec: { place: { tree: "half" }, brief: { turn: { from: "tree-0" } } } },
  ]);
});
