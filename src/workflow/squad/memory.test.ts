import { expect, test } from "vitest";
import { newMemory, remember, replan, requirementsOf } from "./memory.ts";
import { turnSchema } from "./results.ts";

const say = (memory, role, fields) =>
  remember(memory, { name: role, role }, 1, turnSchema.parse({ summary: "Said.", outcome: "revise", ...fields }));
const finding = (message) => ({ severity: "high", message });
const goal = (title, ...acceptance_criteria) => ({ title, acceptance_criteria, files: [] });

test("a finding stays open until its author closes it or passes the project", () => {
  const memory = newMemory();
  const open = () => memory.findings.map(({ id, message }) => `${id} ${message}`);
  say(memory, "architect", { findings: [finding("One"), finding("Two")] });
  say(memory, "engineer", { outcome: "advance", closes: ["F1", "F2"] });
  say(memory, "architect", { findings: [finding("Two"), finding("Three")] });
  expect(open()).toEqual(["F1 One", "F2 Two", "F3 Three"]);
  say(memory, "architect", { closes: ["f2"] });
  expect(open()).toEqual(["F1 One", "F3 Three"]);
  say(memory, "architect", { outcome: "advance" });
  expect(open()).toEqual([]);
});

test("a decision is withdrawn only by its author or the pm, and its id is not used again", () => {
  const memory = newMemory();
  say(memory, "architect", { decisions: ["Use SQLite.", "No ORM."] });
  say(memory, "engineer", { closes: ["D1"], decisions: ["Use SQLite."] });
  say(memory, "pm", { closes: ["D2"], decisions: ["Use an ORM."] });
  expect(memory.decisions.map(({ id, text }) => `${id} ${text}`)).toEqual(["D1 Use SQLite.", "D3 Use an ORM."]);
});

test("a reflection resets the priorities, and drops no requirement", () => {
  const memory = newMemory();
  replan(memory, [goal("Add", "It adds"), goal("List", "It lists")], false);
  replan(memory, [goal("Help", "It helps"), goal("List", "It lists in order")], false);
  expect(memory.priorities).toEqual(["Add", "List", "Help"]);
  replan(memory, [goal("Help", "It helps"), goal("List", "It lists in order")], true);
  expect(memory.priorities).toEqual(["Help", "List"]);
  expect(requirementsOf(memory)).toEqual(["It adds", "It lists in order", "It helps"]);
});
