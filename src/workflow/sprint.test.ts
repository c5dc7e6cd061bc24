import * as fc from "fast-check";
import { expect, test } from "vitest";
import { simulate, TERMS } from "../../test/support/simulate.ts";
import { gapsOf, traceRequirements } from "./closeout.ts";
import { standingOf } from "./machines.ts";
import { newSprint } from "./sprint.ts";

const target = { repository: "/repository", subfolder: "", base: "commit-0", baseBranch: "main", earlier: [] };
const ownerEvents = () => [
  { type: "confirm" },
  { type: "confirm" },
  { type: "require", requirement: { text: "One more" } },
  { type: "wrap_up" },
  { type: "wake" },
];

test("whatever roles and the owner do, a sprint ends, keeps its bounds, and commits only what was confirmed and passed", async () => {
  const seen = { commits: 0, completed: 0, checkpoints: 0 };
  await fc.assert(
    fc.property(
      TERMS,
      fc.integer(),
      fc.integer({ min: 1, max: 6 }),
      fc.boolean(),
      (terms, seed, maxTodos, confirmed) => {
        const plan = {
          origin: "manual",
          milestone: "M",
          brief: "",
          requirements: [{ text: "One" }],
          maxTodos,
          confirmed,
        };
        const start = newSprint({ ...terms, ...plan, id: "s-1", target, cutoff: { at: 1, passed: false } });
        const { work, ran, commits } = simulate(start, seed, { owner: true, ownerEvents });

        for (const [index, commit] of commits.entries()) {
          const parent = commits[index - 1]?.id ?? target.base;
          expect(commit).toMatchObject({ parent, green: true, passedQa: true, reviewedIfDue: true, guardKept: true });
          const before = commits.slice(0, index).map(({ todo }) => todo);
          expect(before).toEqual(expect.arrayContaining(work.board.todos[commit.todo - 1].depends_on));
        }
        expect(ran.filter(({ lane }) => Number(lane) > (work.confirmed ? maxTodos : 0))).toEqual([]);
        const { status } = standingOf(work);
        expect(status).not.toBe("running");
        if (status === "completed") {
          expect(gapsOf(work)).toEqual([]);
          expect(traceRequirements(work).every(({ met }) => met)).toBe(true);
          expect(work.board.todos.every(({ stage }) => stage === "done")).toBe(true);
        }
        seen.commits += commits.length;
        seen.completed += Number(status === "completed");
        seen.checkpoints += Number(work.considered > 1);
      },
    ),
    { seed: 20270102, numRuns: 1000 },
  );
  expect(Math.min(seen.commits, seen.completed, seen.checkpoints)).toBeGreaterThan(50);
});
