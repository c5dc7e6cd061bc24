import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { configSchema } from "../../config/schema.ts";
import { readStore } from "../../store/database.ts";
import { frameOf } from "../terminal/frame.tsx";
import { createLive } from "./live.ts";
import { stationsOf } from "./stations.ts";

const config = configSchema.parse({ progress_display: { max_activity_lines: 3 } });
const job = (name, outcome) => ({ name, outcome, status: outcome ? "done" : "running" });
const drawn = (kind, jobs) => stationsOf(kind, jobs).map(({ name, state }) => `${name} ${state}`);

test("the feed keeps its newest entries, as single lines without escapes, and taking them reads nothing", () => {
  let reads = 0;
  const live = createLive({ read: (query) => ++reads && query(readStore("/no/such/file")), config: () => config });
  live.take({ type: "job_started", work: "r-1", job: { id: "j", role: "developer" } });
  for (let number = 1; number <= 500; number++) {
    const activity = { type: "tool", tool: "write", target: `\x1b[2Jfile\n${number}` };
    live.take({ type: "activity", work: "r-1", job: "j", activity });
  }
  expect(reads).toBe(0);
  expect(live.view().feed).toMatchObject(
    [498, 499, 500].map((number) => ({ who: "developer", kind: "file", text: `file ${number}` })),
  );
  live.take({ type: "settled", work: "r-1" });
  expect(live.active()).toEqual([]);
});

test("a pipeline shows what lies ahead, leaves out what was passed over, and takes any kind of job", () => {
  const jobs = [job("baseline", "green"), job("planner_draft", "advance"), job("developer_build", "advance")];
  expect(drawn("request", [...jobs, job("gates", "red"), job("developer_revision")])).toEqual([
    ...[
      "baseline passed",
      "plan passed",
      "build active",
      "gates failed",
      "review pending",
      "QA pending",
      "land pending",
    ],
  ]);
  expect(drawn("request", [...jobs, job("gates", "green"), job("qa_validation")])).not.toContain("review pending");
  expect(drawn("other", [job("lens_a"), job("lens_b", "advance"), job("squad_pm", "block")])).toEqual([
    "review active",
    "pm failed",
  ]);
});

test.each([
  [80, 22],
  [30, 8],
  [200, 60],
])("a sprint of 50 todos fits %i columns and %i rows, and keeps its agents and spend", (columns, rows) => {
  const title = "A long title ".repeat(15);
  const work = {
    ...{ id: "s-1", title, started_at: 0, stations: stationsOf("sprint", []), resting: ["planner"], cap_usd: null },
    todos: Array.from({ length: 50 }, (_, index) => ({
      number: index + 1,
      title,
      stage: index < 4 ? "build" : "waiting",
    })),
    agents: [1, 2, 3, 4].map((todo) => ({ who: "developer", step: "developer_build", todo, model: "a/b", since: 0 })),
    progress: { done: 0, total: 50, unit: "todos" },
    spend: { calls: 2, usd: 0, unmeasured: 0, heldUsd: 0, unpriced: 2, subscription: 0 },
  };
  const drawing = { columns, rows, now: 0, tick: 0, settings: config.progress_display };
  const lines = stripVTControlCharacters(frameOf({ works: [work], feed: [] }, drawing)).split("\n");
  expect(lines.length).toBeLessThanOrEqual(rows);
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(columns);
  expect(lines.filter((line) => line.includes("developer"))).toHaveLength(4);
  expect(lines.join("\n")).toMatch(/spend +2 unpriced/);
});

test.each([
  [45, { unmeasured: 0, heldUsd: 0 }],
  [80, { unmeasured: 4, heldUsd: 0.9954 }],
])("in %i columns the cap is still shown beside the spend", (columns, unknown) => {
  const work = {
    ...{ id: "r-1", title: "", started_at: 0, stations: [], resting: [], todos: [], agents: [], cap_usd: 25 },
    spend: { calls: 9, usd: 0.0338, unpriced: 0, subscription: 0, ...unknown },
  };
  const drawing = { columns, rows: 20, now: 0, tick: 0, settings: config.progress_display };
  expect(stripVTControlCharacters(frameOf({ works: [work], feed: [] }, drawing))).toContain(" of $25.00");
});
