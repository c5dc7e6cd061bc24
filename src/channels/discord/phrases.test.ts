import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readMessage } from "./phrases.ts";

const SEEDED = { seed: 20_270_102, numRuns: 300 };
const command = (fields) => ({ type: "command", command: fields });
const gap = fc.constantFrom("", " ", "  ", "\t", "\u00a0");
const anyCase = (word) =>
  fc
    .array(fc.boolean(), { minLength: word.length, maxLength: word.length })
    .map((upper) => [...word].map((letter, at) => (upper[at] ? letter.toUpperCase() : letter)).join(""));

const PHRASES = [
  ["status", { type: "look", at: "team" }],
  ["status sprint", { type: "look", at: "sprint" }],
  ["status backlog", { type: "look", at: "backlog" }],
  ["status request_id:r-abc234", { type: "look", at: "work", id: "r-abc234" }],
  ["status request_id: r-abc234", { type: "look", at: "work", id: "r-abc234" }],
  ["cancel request_id:r-abc234", command({ type: "cancel", id: "r-abc234" })],
  ["cancel `r-abc234`", command({ type: "cancel", id: "r-abc234" })],
  ["stop sprint", command({ type: "sprint_stop" })],
  ["restart sprint", command({ type: "resume", kind: "sprint" })],
  ["resume r-abc234 cap $7.5", command({ type: "resume", id: "r-abc234", options: { cap: 7.5 } })],
  ["review #12", { type: "review", target: "#12" }],
  ["drop b-abc234", command({ type: "backlog_set", id: "b-abc234", action: "drop" })],
];

test.each(PHRASES)("%s is read whatever its letter case, spacing and closing mark", async (phrase, order) => {
  await fc.assert(
    fc.property(
      anyCase(phrase),
      gap,
      fc.constantFrom(" ", "\n"),
      fc.constantFrom("", ".", "?"),
      (typed, extra, space, mark) => {
        expect(readMessage(`${extra}${typed.replaceAll(" ", space + extra)}${mark}${extra}`)).toMatchObject(order);
      },
    ),
    { ...SEEDED, numRuns: 40 },
  );
});

test("an envelope gives the same request in any order, letter case, spacing and line ending", async () => {
  const words = fc.stringMatching(/^[A-Z][a-z]{3,9}( [a-z가-힣:]{1,9}){2,6}$/).map((text) => `Zq ${text}`);
  const field = (key, value) =>
    fc.tuple(gap, anyCase(key), gap, fc.constantFrom(":", "："), gap, value, gap).map((bits) => bits.join(""));
  const intents = fc.constantFrom("route", "plan", "design", "architect", "implement", "qa");
  const cases = fc
    .tuple(intents, words, words, fc.constantFrom("intent", "action"))
    .chain(([intent, scope, body, key]) =>
      fc
        .tuple(field(key, anyCase(intent)), field("scope", fc.constant(scope)), field("urgency", anyCase("high")))
        .chain((fields) => fc.shuffledSubarray([...fields, body, ""], { minLength: 5 }))
        .map((lines) => ({ lines, order: { type: "ask", intent, scope, body, urgent: true } })),
    );
  await fc.assert(
    fc.property(cases, fc.constantFrom("\n", "\r\n"), fc.boolean(), ({ lines, order }, ending, fenced) => {
      const text = lines.join(ending);
      expect(readMessage(fenced ? `\`\`\`${ending}${text}${ending}\`\`\`` : text)).toEqual(order);
    }),
    SEEDED,
  );
});

test("no text makes the reader throw, and text that it does not know reaches the parser whole", async () => {
  const bits = fc.constantFrom(
    "intent:",
    "scope:",
    "params: {",
    "request_id:",
    "constructor:",
    "- ",
    "```",
    "\n",
    "start sprint",
  );
  await fc.assert(
    fc.property(fc.array(fc.oneof(bits, fc.string({ unit: "grapheme" }))), (pieces) => {
      expect(readMessage(pieces.join("")).type).toBeTypeOf("string");
    }),
    SEEDED,
  );
  for (const text of [
    "Status page is broken",
    "cancel button does nothing",
    "fix: the login",
    "review the docs",
    "로그인 고쳐줘",
    "Action: remove the flag",
    "Start sprinting faster",
  ])
    expect(readMessage(text)).toEqual({ type: "free_text", text });
});

test("start sprint takes a milestone, a brief of several lines and bulleted requirements", () => {
  const text =
    "start sprint milestone: Login\nBrief: Keep the flow.\nIt is old.\n**Requirements:**\n\n• One\n  and more\n2) Two";
  expect(readMessage(text)).toEqual(
    command({
      type: "sprint_start",
      milestone: "Login",
      brief: "Keep the flow.\nIt is old.",
      requirements: ["One\nand more", "Two"],
    }),
  );
  expect(readMessage("Start sprint.")).toMatchObject(command({ milestone: "", requirements: [] }));
});

test("execute takes its parameters as JSON, even with a phone's quotes", () => {
  const order = command({ type: "execute", name: "lint", params: { path: "src", depth: "2" } });
  expect(readMessage("intent: execute\nparams: {“action_name”: “lint”,\n“path”: “src”, “depth”: 2}")).toEqual(order);
  expect(readMessage("intent: execute\nscope: lint\nparams: path=src").why).toMatch(/flat JSON object/);
});

test("an envelope that could mean two things, or nothing, says why", () => {
  expect(readMessage("intent: plan\nintent: qa\nscope: x").why).toMatch(/twice/);
  expect(readMessage("intent: deploy\nscope: x").why).toMatch(/not one of: route/);
  expect(readMessage("intent: plan").why).toMatch(/scope/);
  expect(readMessage("intent: cancel").why).toMatch(/request_id/);
  expect(readMessage("cancel").why).toMatch(/Say which/);
});

test("a range or an id may be typed as code", () => {
  expect(readMessage("review `main..fix`.")).toEqual({ type: "review", target: "main..fix" });
  expect(readMessage("reply `r-abc234` Blue")).toEqual(command({ type: "resume", id: "r-abc234", answer: "Blue" }));
});

test("a reply means what the work is waiting for", () => {
  const [asking, planned] = ["answer", "confirmation"].map((waitsFor) => ({ id: "s-abc234", waitsFor }));
  expect(readMessage("Yes!", planned)).toEqual(command({ type: "sprint_confirm", id: "s-abc234" }));
  expect(readMessage("Yes, but drop todo 2", planned)).toMatchObject(command({ answer: "Yes, but drop todo 2" }));
  for (const answer of ["yes", "confirm", "scope: only the API"])
    expect(readMessage(answer, asking)).toMatchObject(command({ type: "resume", id: "s-abc234", answer }));
  expect(readMessage("cancel", asking)).toEqual({ type: "offer_cancel", id: "s-abc234" });
});
