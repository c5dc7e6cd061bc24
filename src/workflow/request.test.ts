import * as fc from "fast-check";
import { expect, test } from "vitest";
import { simulate, TERMS } from "../../test/support/simulate.ts";
import { jobsOf, reduce, standingOf } from "./machines.ts";
import { branchFor, newRequest, titleOf } from "./request.ts";

const SEED = 20270102;
const target = { repository: "/repository", subfolder: "", base: "commit-0", baseBranch: "main" };

const requests = fc
  .record({ terms: TERMS, seed: fc.integer() })
  .map(({ terms, seed }) => ({ start: newRequest({ ...terms, id: "r-1", task: "Task", target }), seed }));

test("every sequence of role results ends within the limits", async () => {
  const endings = new Set();
  await fc.assert(
    fc.property(requests, ({ start, seed }) => {
      const { work, ran } = simulate(start, seed, { owner: false });
      const { advisories, revisions, reopens } = work.policy.limits;
      const count = (lane, step) => ran.filter((job) => job.lane === lane && step.test(job.spec.step ?? "")).length;
      expect(count("plan", /^planner_/)).toBeLessThanOrEqual(1 + advisories);
      expect(count("plan", /_advisory$/)).toBeLessThanOrEqual(advisories);
      for (const { number } of work.board.todos) {
        for (const step of [/^developer_/, /^architect_review$/, /^qa_/]) {
          expect(count(String(number), step)).toBeLessThanOrEqual(1 + revisions + reopens);
        }
      }
      const { status, cause, reason } = standingOf(work);
      expect(status).not.toBe("running");
      expect(cause).not.toBe("interrupted");
      expect(reason).not.toBe("");
      endings.add(cause ?? status);
    }),
    { seed: SEED, numRuns: 1500 },
  );
  expect([...endings]).toEqual(
    expect.arrayContaining(["completed", "question", "revision_limit", "reopen_limit", "advisory_limit", "cap"]),
  );
});

test("no commit is made without green gates on its tree and passed QA on its change, whatever the owner does", async () => {
  const seen = { commits: 0, merged: 0 };
  await fc.assert(
    fc.property(requests, ({ start, seed }) => {
      const { work, commits, delivered } = simulate(start, seed, { owner: true });
      let parent = target.base;
      for (const commit of commits) {
        expect(commit).toMatchObject({ parent, green: true, passedQa: true, reviewedIfDue: true, guardKept: true });
        parent = commit.id;
        seen.commits++;
        seen.merged += Number(commit.merged);
      }
      expect(new Set(commits.map((commit) => commit.todo)).size).toBe(commits.length);
      expect(commits.map((commit) => commit.id)).toEqual(expect.arrayContaining(delivered));
      if (standingOf(work).status === "completed") expect(delivered.at(-1)).toBe(commits.at(-1)?.id);
    }),
    { seed: SEED, numRuns: 1500 },
  );
  expect(seen.commits).toBeGreaterThan(500);
  expect(seen.merged).toBeGreaterThan(50);
});

test("a result for a job that is no longer wanted changes nothing, and reducing never changes its input", async () => {
  const [{ start }] = await fc.sample(requests, { seed: SEED, numRuns: 1 });
  const [baseline] = jobsOf(start);
  const before = structuredClone(start);
  const cancelled = reduce(start, { type: "cancel" });
  const run = { tree: "tree-0", passed: true, results: [], setupFailed: false };
  const late = reduce(cancelled, {
    type: "job_done",
    job: baseline.id,
    result: { type: "baseline", run, detected: [], byProducts: [] },
  });
  expect(late).toEqual(cancelled);
  expect(jobsOf(reduce(late, { type: "resume", terms: start }))).toEqual([]);
  expect(start).toEqual(before);
});

test("any task gives a short title and a valid branch name", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 300 }), (task) => {
      expect(Array.from(titleOf(task)).length).toBeLessThanOrEqual(72);
      expect(branchFor("r-abc", titleOf(task))).toMatch(/^tightship\/r-abc(-[a-z0-9]+)*$/);
    }),
    { seed: SEED },
  );
  expect(branchFor("r-abc", "Réparer l'été: fix --flag now, please")).toBe("tightship/r-abc-reparer-l-ete-fix");
});
