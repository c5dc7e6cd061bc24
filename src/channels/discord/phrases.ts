import type { RunOptions } from "../../workflow/run-options.ts";
import { STANCES } from "../../workflow/vocabulary.ts";
import { readEnvelope } from "./envelope.ts";
import { readFields } from "./fields.ts";
import { ask, look, type Order, run, type Topic, unclear } from "./order.ts";

const ID = String.raw`(?:(?:request[ _-]?id|id) ?[:：=]? ?([\w-]+)|([a-z]-\w{6}|backlog-\d[\w-]*))`;
const CAP = String.raw`(?: (?:--)?cap:? ?\$?(\d+(?:\.\d+)?))?`;
const STANCE = `(?: (?:--)?stance:? ?(${STANCES.join("|")}))?`;
const either = (verb: string, noun: string) => `(?:${verb}) (?:the )?${noun}|${noun} (?:${verb})`;

type Reader = (match: { id?: string; options: RunOptions }, topic?: Topic) => Order | undefined;

/** Each is a whole message, so a sentence that only begins like one is free text. */
const WHOLE: [pattern: string, read: Reader][] = [
  ["|help|\\?|commands", () => look("help")],
  [either("status|show", "sprint"), () => look("sprint")],
  [either("status|show", "goal"), () => look("goal")],
  [`backlog|${either("status|show|list", "backlog")}`, () => look("backlog")],
  ["list", () => look("list")],
  ["costs?|spend", () => look("cost")],
  [`(?:status|show)(?: ${ID})?`, ({ id }, topic) => look((id ?? topic) ? "work" : "team", id ?? topic?.id)],
  [`report(?: ${ID})?`, ({ id }, topic) => look("report", id ?? topic?.id)],
  [either("stop|end", "sprint"), () => run({ type: "sprint_stop" })],
  [either("restart|resume", "sprint"), () => run({ type: "resume", kind: "sprint" })],
  [either("cancel", "sprint"), () => run({ type: "cancel", kind: "sprint" })],
  [either("stop|pause", "goal"), () => run({ type: "interrupt", kind: "goal" })],
  [either("restart|resume", "goal"), () => run({ type: "resume", kind: "goal" })],
  [either("cancel", "goal"), () => run({ type: "cancel", kind: "goal" })],
  [either("confirm|approve", "(?:plan|sprint)"), (_, topic) => confirm(topic)],
  ["confirm", (_, topic) => (topic?.waitsFor?.startsWith("answer") ? undefined : confirm(topic))],
  [
    "yes|y|ok|okay|go|go ahead|lgtm|looks good|approved?|confirmed|👍",
    (_, topic) => (topic?.waitsFor === "confirmation" ? confirm(topic) : undefined),
  ],
  [`cancel ${ID}`, ({ id }) => run({ type: "cancel", id })],
  [
    "cancel|stop",
    (_, topic) =>
      topic ? { type: "offer_cancel", id: topic.id } : unclear("Say which: `cancel ID` or `stop sprint`."),
  ],
  [
    `resume(?: ${ID})?${CAP}${STANCE}`,
    ({ id, options }, topic) => run({ type: "resume", id: id ?? topic?.id, options }),
  ],
  [`(?:backlog )?approve ${ID}`, ({ id = "" }) => run({ type: "backlog_set", id, action: "approve" })],
  [`(?:backlog )?drop ${ID}`, ({ id = "" }) => run({ type: "backlog_set", id, action: "drop" })],
];
const WHOLE_PATTERNS = WHOLE.map(([pattern, read]) => [new RegExp(`^(?:${pattern})$`), read] as const);

/** Each takes the rest of the message as it was typed. */
const OPENING: [pattern: RegExp, read: (rest: string, id: string) => Order | undefined][] = [
  [/^(?:start\s+(?:a\s+)?sprint|sprint\s+start)\b/i, readSprint],
  [/^(?:start\s+(?:a\s+)?goal|goal\s+start)\b/i, readGoal],
  [/^backlog\s+add\b/i, (text) => ask(text)],
  [/^(?:do|request)\s*[:：]/i, (text) => ask(text, { now: {} })],
  [/^reply\s+`?([a-z]-\w{6})\b`?/i, (answer, id) => run({ type: "resume", id, answer })],
  [
    /^review(?=[\s.!?]*$|\s+`?(?:#?\d+|<?https?:\S+|\S+\.\.\S+)[`\s.!?]*$)/i,
    // git allows no name to end in a dot, so a last dot is the sentence's.
    (target) => ({ type: "review", target: target.replace(/^`|[`\s.!?]+$/g, "") }),
  ],
];

/** What a message asks for, as far as code can tell. */
export function readMessage(typed: string, topic?: Topic): Order {
  const text = unwrap(
    typed
      .replace(/\r\n?/g, "\n")
      .replace(/[\ufeff\u200b]/g, "")
      .trim(),
  );
  const short = text.length < 200 ? text : "too long for a phrase";
  const phrase = short
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replaceAll("`", "")
    .replace(/^\/|(?<=\w) ?[.!?]+$/g, "");
  for (const [pattern, read] of WHOLE_PATTERNS) {
    const match = pattern.exec(phrase);
    const [, named, bare, cap, stance] = match ?? [];
    const options = { cap: cap ? Number(cap) : undefined, stance: STANCES.find((one) => one === stance) };
    const order = match && read({ id: named ?? bare, options }, topic);
    if (order) return order;
  }
  for (const [pattern, read] of OPENING) {
    const match = pattern.exec(text);
    const order = match && read(text.slice(match[0].length).replace(/^[\s:：.!]+/, ""), match[1] ?? "");
    if (order) return order;
  }
  const answer =
    topic?.waitsFor === "answers"
      ? unclear("Several questions are open. Reply to the one that you mean, or press its Answer button.")
      : topic?.waitsFor && run({ type: "resume", id: topic.id, todo: topic.todo, answer: text });
  return readEnvelope(text, topic) ?? answer ?? { type: "free_text", text };
}

/** People paste an envelope as a code block. */
function unwrap(text: string): string {
  const inside = /^```(?:(?:ya?ml|text|txt)?\n)?([\s\S]*)```$/.exec(text)?.[1];
  return inside === undefined || inside.includes("```") ? text : inside.trim();
}

function confirm(topic?: Topic): Order {
  return run({ type: "sprint_confirm", id: topic?.id.startsWith("s-") ? topic.id : undefined });
}

function readSprint(text: string): Order {
  const keys = { milestone: "line", brief: "text", requirements: "list", requirement: "list" } as const;
  const { values, body } = readFields(text, keys);
  const all = (key: keyof typeof keys) => values.get(key) ?? [];
  const [line = "", ...below] = body.split("\n");
  return run({
    type: "sprint_start",
    milestone: all("milestone").join("; ") || line,
    brief: [...all("brief"), values.has("milestone") ? body : below.join("\n")].join("\n\n").trim(),
    requirements: [...all("requirements"), ...all("requirement")],
  });
}

function readGoal(text: string): Order {
  const { values, body } = readFields(text, { objective: "text", stop_condition: "text" });
  const objective = [body, ...(values.get("objective") ?? [])].join("\n").trim();
  return run({ type: "goal_start", objective, stopCondition: values.get("stop_condition")?.join("\n") });
}
