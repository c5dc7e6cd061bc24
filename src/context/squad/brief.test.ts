import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { newMemory } from "../../workflow/squad/memory.ts";
import { turnPrompt } from "./brief.ts";
import { foldTalk } from "./talk.ts";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const TEXTS = [
  read("../../../LICENSE"),
  read("./brief.ts"),
  "Größere Änderungen prüfen wir später. 日本語の説明も入ります。".repeat(80),
];
const SPEAKERS = ["pm", "engineer", "architect"];

const talkOf = (summaries) =>
  summaries.map((summary, index) => ({
    ...{ round: Math.floor(index / 3) + 1, speaker: SPEAKERS[index % 3], outcome: "revise" },
    ...{ summary, refusals: [] },
  }));
const talks = fc
  .array(fc.tuple(fc.constantFrom(...TEXTS), fc.integer({ min: 1, max: 5_000 })), { maxLength: 60, size: "max" })
  .map((parts) => talkOf(parts.map(([text, length]) => text.slice(0, length))));

function promptOf(talk, briefTokens, memory = {}) {
  const output = `first failure\n${TEXTS[1].repeat(4)}\nlast failure`;
  const gates = { passed: false, results: [{ command: "make test", status: "failed", output }] };
  const diff = ["a.ts", "b.ts"].map((path) => `diff --git a/${path} b/${path}\n${TEXTS[1]}\n`).join("");
  const member = { name: "architect", role: "architect" };
  const turn = {
    ...{ member, purpose: "work", round: 8, rounds: 8, profile: { members: [member] }, evidence: [], faults: [] },
    tuning: { memory: { briefTokens, talkTokens: 2_000, summarize: true } },
    memory: { ...newMemory(), talk, ...memory },
    changes: [{ path: "a.ts", status: "added" }],
  };
  const material = { diff, files: ["c.ts"], gates: [], skills: [], attachments: [], journal: "" };
  return turnPrompt({ brief: { task: TEXTS[0], history: [], gates }, turn, persona: "", material, howToOpen: "" });
}

test("folded talk is within its limit by a real tokenizer, and holds each agent's newest turn", async () => {
  await fc.assert(
    fc.property(talks, fc.constantFrom(300, 1_000, 2_000), (talk, limit) => {
      const text = foldTalk(talk, limit, true);
      expect(countTokens(text)).toBeLessThanOrEqual(limit);
      for (let id = Math.max(talk.length - 2, 1); id <= talk.length; id++) expect(text).toContain(`[t${id}] `);
    }),
    { seed: 20270102, numRuns: 60 },
  );
});

test("older turns keep their first sentence, unless summaries are off", () => {
  const talk = talkOf(Array.from({ length: 9 }, (_, index) => `This is the point of turn ${index + 1}. ${TEXTS[0]}`));
  expect(foldTalk(talk, 1_000, true)).toContain("[t5] engineer, round 2, revise: This is the point of turn 5. […]\n");
  expect(foldTalk(talk, 1_000, false)).not.toContain("[t5]");
});

test("a brief is within max_context_tokens, and cuts neither the prompt, decisions, findings nor files", async () => {
  const decisions = [{ id: "D1", by: "pm", text: "Dates are stored in UTC." }];
  const findings = [
    { id: "F1", by: "qa", severity: "high", path: "a.ts", quote: "", message: "It loses the last line." },
  ];
  await fc.assert(
    fc.property(talks, fc.integer({ min: 1_000, max: 12_000 }), (talk, bound) => {
      const { prompt, records } = promptOf(talk, bound, { decisions, findings });
      const text = `${prompt.shared}\n${prompt.own}`;
      expect(countTokens(text)).toBeLessThanOrEqual(bound);
      const whole = [
        TEXTS[0].trim(),
        decisions[0].text,
        findings[0].message,
        "a.ts (added)",
        "first failure",
        "last failure",
      ];
      for (const part of whole) expect(text).toContain(part);
      expect(text).toMatch(/b\/b\.ts|b\.ts: too large/);
      for (const [index, { summary }] of talk.entries()) expect(records[`t${index + 1}`]).toContain(summary);
    }),
    { seed: 20270102, numRuns: 40 },
  );
});

test("when what is never cut outgrows the bound, the turn stops and names the setting", () => {
  const decisions = [{ id: "D1", by: "pm", text: TEXTS[0] }];
  expect(() => promptOf([], 400, { decisions })).toThrow(/never cut\. Raise max_context_tokens above 400/);
});
