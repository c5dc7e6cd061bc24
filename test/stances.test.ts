import { expect, test } from "vitest";
import { FAMILIES } from "../src/cost/families.ts";
import { submit, tool } from "../src/scripted/by-step.ts";
import { inProcess } from "./support/in-process.ts";
import { inTurn, smallProject, todo, write } from "./support/small-project.ts";

/** Each of these takes every effort, so the wire shows what the stance asked for. */
const models = { heavy: "openai/gpt-5.5", mid: "openai/gpt-5.4", trivial: "openai/gpt-5.4-mini" };
const classOf = (name) => Object.keys(models).find((key) => models[key] === `openai/${name}`);

async function open(steps, config = {}) {
  const project = await smallProject(steps, { config: { models, ...config } });
  const opening = () => project.server.calls.filter((call) => call.turn === 0);
  const seen = () => opening().map(({ step, model, body }) => `${step} ${classOf(model)} ${body.reasoning.effort}`);
  return { project, opening, seen, ...(await inProcess(project)) };
}

const planned = (risk) => ({ planner_draft: [submit({ todos: [todo({ risk })] })] });
const red = (text) => [write("greeting.txt", `${text} bug\n`), submit()];
const green = [write("greeting.txt", "hello world\n"), submit()];

test.each([
  ["frugal", "low", "planner_draft mid none, developer_build mid none, qa_validation mid none"],
  [
    "frugal",
    "high",
    "planner_draft mid none, architect_guidance mid none, developer_build mid none, architect_review mid none, qa_validation mid none",
  ],
  [
    "balanced",
    "low",
    "planner_draft heavy medium, developer_build mid medium, architect_review mid low, qa_validation mid low",
  ],
  [
    "balanced",
    "medium",
    "planner_draft heavy medium, architect_guidance mid medium, developer_build mid medium, architect_review mid low, qa_validation mid low",
  ],
  [
    "quality",
    "low",
    "research_initial mid medium, planner_draft heavy high, architect_guidance heavy medium, developer_build mid medium, architect_review heavy high, qa_validation mid high",
  ],
  [
    "unbounded",
    "low",
    "research_initial heavy xhigh, planner_draft heavy xhigh, architect_guidance heavy xhigh, developer_build heavy xhigh, architect_review heavy xhigh, qa_validation heavy xhigh",
  ],
])("%s takes a %s-risk todo by its own route, classes and efforts", async (stance, risk, expected) => {
  const crew = await open(planned(risk));
  expect((await crew.do({ stance })).status).toBe("completed");
  expect(crew.seen().join(", ")).toBe(expected);
});

test("quality gives a high-risk todo a heavy developer", async () => {
  const crew = await open(planned("high"));
  await crew.do({ stance: "quality" });
  expect(crew.seen()).toContain("developer_build heavy medium");
});

test("frugal's QA applies the review rubric only when it is alone", async () => {
  const crew = await open({ planner_draft: inTurn(planned("low").planner_draft, planned("medium").planner_draft) });
  await crew.do({ stance: "frugal" });
  await crew.do({ stance: "frugal" });
  const qa = crew.opening().filter((call) => call.step === "qa_validation");
  expect(qa.map((call) => call.text.includes("No architect reviews this change"))).toEqual([true, false]);
});

test("role_defaults replaces one role's model and effort, and --model every role's model", async () => {
  const crew = await open({}, { role_defaults: { qa: { model: models.trivial, reasoning: "high" } } });
  await crew.do({ stance: "frugal" });
  expect(crew.seen().slice(1)).toEqual(["developer_build mid none", "qa_validation trivial high"]);
  await crew.do({ stance: "frugal", model: models.heavy });
  expect(crew.seen().slice(4)).toEqual(["developer_build heavy none", "qa_validation heavy high"]);
});

test("with nothing configured, the first API key's family fills the classes, and the receipt says so", async () => {
  const project = await smallProject({}, { env: { ANTHROPIC_API_KEY: "" } });
  const { notes } = await (await inProcess(project)).do();
  expect(notes.join(" ")).toMatch(/from your openai API key\. Cap \$5\.00: each API call's worst case is reserved/);
  const used = new Set(project.server.calls.map((call) => `openai/${call.model}`));
  expect([...used]).toEqual([FAMILIES.openai.heavy, FAMILIES.openai.mid]);
});

test("unbounded does not lift the cap", async () => {
  const crew = await open({ planner_draft: [{ ...tool("list"), outputTokens: 1e6 }] }, { caps: { request: 0.5 } });
  expect((await crew.do({ stance: "unbounded" })).cause).toBe("cap");
  expect(crew.project.server.bill()).toBeLessThanOrEqual(0.5);
});

test.each([
  ["the caps allow", {}, "heavy"],
  ["the request's cap is too tight", { request: 0.5 }, "mid"],
  ["the day's cap is too tight", { day: 0.5 }, "mid"],
])("after two failed attempts, the developer moves up only if it can be paid for: %s", async (_, caps, modelClass) => {
  const crew = await open({ developer_build: red("one"), developer_revision: inTurn(red("two"), green) }, { caps });
  expect((await crew.do({ stance: "frugal" })).status).toBe("completed");
  expect(crew.seen().filter((line) => line.startsWith("developer"))).toEqual([
    "developer_build mid none",
    "developer_revision mid none",
    `developer_revision ${modelClass} none`,
  ]);
});

test("a step that a cap stopped goes on with the same model when the cap is raised", async () => {
  const long = [{ ...tool("list"), outputTokens: 1e6 }, ...green];
  const crew = await open({ developer_build: red("one"), developer_revision: inTurn(red("two"), long) });
  const stopped = await crew.do({ stance: "frugal", cap: 0.15 });
  expect(stopped.cause).toBe("cap");
  expect((await crew.resume(stopped.id, { cap: 20 })).status).toBe("completed");
  expect(new Set(crew.project.server.calls.map((call) => classOf(call.model)))).toEqual(new Set(["mid"]));
});

test.each([
  ["is large", [write("greeting.txt", "hello world\n".repeat(200))]],
  ["strays from the planned files", [write("a.txt", "changed\n"), write("b.txt", "changed\n")]],
])("a low-risk todo whose diff %s is raised, and so reviewed even under frugal", async (_, edits) => {
  const project = await smallProject(
    { developer_build: [...edits, submit()] },
    { files: { "a.txt": "a\n", "b.txt": "b\n" } },
  );
  const request = await (await inProcess(project)).do({ stance: "frugal" });
  expect(request.todos[0].risk).toBe("medium");
  expect(project.steps()).toContain("architect_review");
});
