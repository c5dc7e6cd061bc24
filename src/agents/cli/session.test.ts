import { expect, it } from "vitest";
import { nextPrompt } from "./instructions.ts";
import { progressOf } from "./session.ts";

const run = (job, resumes = false) => ({ cli: "run", id: job, job, terms: "T", resumes });
const [opened, called, ended] = [{ cli: "session", id: "S" }, { cli: "call", tokens: 500 }, { cli: "end" }];
const edited = { cli: "tree", tree: "abc" };
const built = [run("J1"), opened, called, edited, ended, { cli: "answer", submitted: 1 }];

function next(journal, job, changes = {}) {
  const task = { job, prompt: { shared: "Shared.", own: "Brief.", followUp: "News." } };
  return nextPrompt({ task, progress: progressOf(journal, job), terms: "T", maxTokens: 1_000, ...changes });
}

const fresh = { resume: undefined, input: "Shared.\n\nBrief." };

it("sends a prompt again unless a model call shows that it arrived", () => {
  expect(next([run("J1"), opened], "J1")).toEqual(fresh);
  expect(next([...built, run("J2", true), opened], "J2")).toEqual({ resume: "S", input: "News." });
  expect(next([...built, run("J2", true), opened, called], "J2").input).toMatch(/^This step was interrupted/);
});

it("rolls over between jobs, but not within one", () => {
  expect(next(built, "J2", { maxTokens: 499 })).toEqual(fresh);
  expect(next(built, "J2", { terms: "other" })).toEqual(fresh);
  expect(next([run("J1"), opened, called], "J1", { maxTokens: 499 }).resume).toBe("S");
});

it("does not continue a session that the API loop has taken over", () => {
  expect(next([...built, { api: "open", job: "J2" }], "J3")).toEqual(fresh);
});

it("keeps a job's files when its session is lost, and says that they hold work", () => {
  const journal = [run("J1"), opened, called, edited, ended, { cli: "lost" }];
  expect(progressOf(journal, "J1").tree).toBe("abc");
  expect(next(journal, "J1")).toEqual({ resume: undefined, input: expect.stringMatching(/Brief.*files hold its/s) });
});

it("gives a job neither the files, the answer nor the calls of the one before", () => {
  expect(progressOf(built, "J1")).toMatchObject({ tree: "abc", answer: { submitted: 1 }, calls: 1 });
  for (const journal of [built, [...built, run("J2", true)]]) {
    expect(progressOf(journal, "J2")).toMatchObject({ tree: undefined, answer: undefined, calls: 0, answers: 0 });
  }
});
