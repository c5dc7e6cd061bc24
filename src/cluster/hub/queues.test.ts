import { EventEmitter } from "node:events";
import { expect, test } from "vitest";
import { assignQueues } from "./queues.ts";
import { createRoster } from "./roster.ts";

function assigned(workers, jobs) {
  const roster = createRoster([], () => {});
  for (const worker of workers) roster.checkIn({ state: "online", slots: 1, sandbox: true, ...worker }, "1");
  const postings = jobs.map((job) => ({ events: new EventEmitter(), ...job }));
  assignQueues("t", roster, postings);
  return postings.map(({ queue }) => queue);
}

const codex = { name: "a", backends: ["codex"] };
const plain = { name: "b", backends: [] };

test("a job goes only to a worker with its backend, and one that cannot be served holds up no other", () => {
  const jobs = [{ needs: "claude" }, { needs: null }, { needs: "codex" }, { needs: "codex" }];
  expect(assigned([codex, plain], jobs)).toEqual([undefined, "t/gates", "t/codex", undefined]);
});

test("gates spill over to workers with models when the others are busy", () => {
  expect(assigned([codex, plain], [{ needs: null }, { needs: null }])).toEqual(["t/gates", "t/codex"]);
});

test("work on a subscription never goes to a worker that pays by the call", () => {
  expect(assigned([codex], [{ needs: "codex-subscription" }])).toEqual([undefined]);
});

test("a draining worker gets nothing, and its jobs take no other worker's slot", () => {
  const workers = [codex, { ...codex, name: "old", state: "draining", slots: 5 }];
  const running = { needs: "codex", queue: "t/codex", holder: { worker: "old" } };
  expect(assigned(workers, [running, { needs: "codex" }, { needs: "codex" }])).toEqual([
    "t/codex",
    "t/codex",
    undefined,
  ]);
});
