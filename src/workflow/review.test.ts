import { expect, test } from "vitest";
import { planOf } from "../../test/support/review-simulation.ts";
import { jobName } from "./job.ts";
import { jobsOf, reduce, standingOf } from "./machines.ts";
import { mergeRemarks } from "./review-findings.ts";
import { memoryOf, panelVerdict } from "./review-outcome.ts";
import { newPanel } from "./review-panel.ts";

const start = (lenses, more) => ({ kind: "review", id: "v", panel: newPanel(planOf(lenses, more)) });
const names = (review) => jobsOf(review).map(({ spec }) => jobName(spec));
const remark = (fields) => ({
  lens: "a",
  path: "a.js",
  quote: "x",
  line: 1,
  severity: "medium",
  message: "It leaks.",
  ...fields,
});
const end = (review, event) => reduce(review, { job: jobsOf(review)[0].id, ...event });
const fail = (review, cause) => end(review, { type: "job_failed", failure: { cause, message: "No." } });
const answer = (review, result, outcome = "advance") =>
  end(review, { type: "job_done", result: { report: { summary: "Hm.", outcome }, ...result } });
const say = (review, ...remarks) => answer(review, { type: "lens", remarks });

test("siblings wait for the first, for the next if that fails, and for nobody once one has answered", () => {
  const review = start(["a", "b", "c", { lens: "d", slice: 1 }]);
  const waits = (state) => jobsOf(state).map(({ after }) => jobsOf(state).findIndex(({ id }) => id === after));
  expect([review, fail(review, "rejected"), say(review)].map(waits)).toEqual([
    [-1, 0, 0, -1],
    [-1, 0, -1],
    [-1, -1, -1],
  ]);
});

test("at a cap the running lenses finish, no other starts, and a resume runs the rest", () => {
  let review = fail(start([..."abcdefgh"]), "cap");
  expect(names(review)).toHaveLength(5);
  while (names(review).length > 0) review = say(review, remark({ severity: "high" }));
  expect(standingOf(review)).toMatchObject({ status: "blocked", cause: "cap" });
  expect(names(reduce(review, { type: "resume", terms: {} }))).toEqual(["lens_a", "lens_g", "lens_h"]);
});

test("the arbiter runs for a serious or a disputed finding only, and one that it leaves out is kept", () => {
  const after = (second) => say(say(start(["a", "b"]), remark()), remark({ lens: "b", ...second }));
  expect([{}, { line: 2, severity: "low" }].map((second) => names(after(second)))).toEqual([[], []]);
  expect([{ severity: "low" }, { line: 2, severity: "high" }].map((second) => names(after(second)))).toEqual([
    ["arbiter"],
    ["arbiter"],
  ]);
  const judged = answer(after({ severity: "high" }), { type: "arbiter", rulings: [null] });
  expect([standingOf(judged).status, panelVerdict(judged.panel).outcome]).toEqual(["completed", "revise"]);
  expect(
    names(start([], { memory: { seen: [], resolved: [], open: [remark({ lens: "secrets", severity: "high" })] } })),
  ).toEqual([]);
});

test("a lens that blocks is missing, and one that objects without a finding is not a clean result", () => {
  expect(standingOf(answer(start(["a"]), { type: "lens", remarks: [] }, "block")).reason).toBe(
    "The a lens is missing: Hm.",
  );
  expect(panelVerdict(answer(start(["a"]), { type: "lens", remarks: [] }, "revise").panel).outcome).toBe("revise");
});

test("remarks on one line become one finding that loses nothing", () => {
  const remarks = [
    remark(),
    remark({ lens: "b", message: "it leaks" }),
    remark({ lens: "c", severity: "high", message: "Too slow." }),
  ];
  expect(mergeRemarks(remarks)).toMatchObject([
    { severity: "high", lenses: ["c", "a", "b"], message: "Too slow.\nIt leaks." },
  ]);
  expect(
    mergeRemarks([remark({ line: undefined, quote: "" }), remark({ line: undefined, quote: "", message: "Slow." })]),
  ).toHaveLength(2);
});

test("an earlier finding is resolved only by an answer that leaves it out", () => {
  const review = start([{ lens: "a", rechecks: [0], marks: ["m"] }], {
    memory: { seen: [], open: [remark()], resolved: [] },
  });
  const counts = ({ panel }) => Object.values(memoryOf(panel)).map((list) => list.length);
  expect([fail(review, "timeout"), say(review, remark({ line: 9 })), say(review)].map(counts)).toEqual([
    [0, 1, 0],
    [1, 1, 0],
    [1, 0, 1],
  ]);
});
