import { expect, test } from "vitest";
import { configSchema } from "../config/schema.ts";
import { STEP_ROLES } from "../workflow/vocabulary.ts";
import { stepPrompt } from "./brief.ts";

const material = {
  conventions: "Use tabs.",
  roleNotes: "",
  skills: [],
  attachments: [],
  commitPolicy: "",
  gates: [],
  subfolder: "",
  files: [],
  diff: "diff --git a/a.txt b/a.txt\n+the change\n",
};
const todo = { number: 1, title: "Greet", acceptance_criteria: ["It greets"], files: [], notes: "" };

const OPENING = [
  "research_initial",
  "planner_draft",
  "designer_advisory",
  "architect_advisory",
  "planner_finalize",
  "architect_guidance",
  "developer_build",
  "architect_review",
  "qa_validation",
];
const history = Array.from({ length: 50 }, (_, index) => ({
  from: OPENING[index] ?? (index % 2 === 0 ? "gates" : "developer_revision"),
  summary: `<event ${index}>`,
}));

function briefFor(step, facts, prompt_context = {}) {
  const spec = { step, brief: { task: "Greet the world", todo, history, ...facts } };
  const { system, shared, own } = stepPrompt(spec, material, configSchema.parse({ prompt_context }));
  const text = [system, shared, own].join("\n");
  return { text, events: [...text.matchAll(/<event (\d+)>/g)].map(([, index]) => Number(index)) };
}

test.each(["developer_revision", "qa_validation"])(
  "50 events give %s at most 16, with each role's newest report and the number omitted",
  (step) => {
    const { text, events } = briefFor(step);
    expect(events.length).toBeLessThanOrEqual(16);
    for (const role of ["research", "planner", "designer", "architect", "developer", "qa"]) {
      expect(events).toContain(history.findLastIndex(({ from }) => STEP_ROLES[from] === role));
    }
    expect(events.slice(-8)).toEqual([42, 43, 44, 45, 46, 47, 48, 49]);
    expect(text).toContain(`${50 - events.length} older reports are omitted.`);
  },
);

test("the window's sizes can be set, and it can be turned off", () => {
  const { text } = briefFor("qa_validation", {}, { recent_events: 2, max_events: 3 });
  const window = text.slice(text.indexOf("## Reports so far")).match(/<event \d+>/g);
  expect(window).toEqual(["<event 8>", "<event 48>", "<event 49>"]);
  const all = briefFor("qa_validation", {}, { enabled: false });
  expect(all.events).toHaveLength(50);
  expect(all.text).not.toContain("omitted");
});

test("the smallest window still leaves a role its criteria, diff, open findings, conventions and the owner's answers", () => {
  const asked = [
    { from: "planner_draft", outcome: "block", summary: "Which?" },
    { from: "owner", summary: "English" },
  ];
  const facts = {
    history: [...asked, ...history],
    findings: [{ severity: "high", path: "a.txt", quote: "", message: "It is rude" }],
  };
  const { text } = briefFor("qa_validation", facts, { recent_events: 1, max_events: 1 });
  for (const part of ["1. It greets", "+the change", "It is rude", "Use tabs.", "Owner: English"])
    expect(text).toContain(part);
});

test("a developer is shown a failing gate's whole output", () => {
  const output = `${"noise\n".repeat(500)}the real cause\n${"noise\n".repeat(500)}`;
  const run = { results: [{ command: "make test", status: "failed", output }] };
  expect(briefFor("developer_revision", { setback: { cause: "red_gate", run } }).text).toContain(output.trim());
});
