import type { Part, Reply } from "./protocol.ts";
import type { Answer } from "./script.ts";
import type { Tokenizer } from "./tokenizer.ts";

/** One token, however often it is repeated. */
const PADDING = " pad";
const CHUNKS = 4;

export type Output = Pick<Reply, "parts" | "stop"> & { output: number; reasoning: number };

/** What the model gets to say of its answer: padded, then cut off at the limit or where the stream breaks. */
export function produce(answer: Answer, limit: number, tokenizer: Tokenizer): Output {
  const size = (part: Part) => tokenizer.count(part.text) + (part.kind === "call" ? tokenizer.count(part.name) : 0);
  const total = (parts: Part[]) => parts.reduce((sum, part) => sum + size(part), 0);

  const target = answer.outputTokens ?? 0;
  const padded = answer.reasoning ? "reasoning" : "text";
  const padding = PADDING.repeat(Math.max(0, Math.min(target, limit) - total(partsOf(answer))));
  let wanted = partsOf({ ...answer, [padded]: (answer[padded] ?? "") + padding });

  let room = limit;
  let stop: Reply["stop"] = answer.tools?.length ? "calls" : target > limit ? "limit" : "end";
  const broken = answer.fault === "cut" || answer.fault === "hang";
  if (broken) {
    const first = wanted[0] ?? { kind: "text", text: "Let me look at that." };
    wanted = [first];
    room = Math.min(limit, Math.ceil(size(first) / 2));
  }

  const parts: Part[] = [];
  for (const part of wanted) {
    if (size(part) <= room) {
      parts.push(part);
      room -= size(part);
      continue;
    }
    const left = room - (size(part) - tokenizer.count(part.text));
    const text = tokenizer.head(part.text, Math.max(0, left));
    if (text || broken) parts.push(part.kind === "call" ? { ...part, text, whole: false } : { ...part, text });
    stop = "limit";
    break;
  }

  const output = Math.min(limit, total(parts));
  const reasoning = Math.min(output, total(parts.filter((part) => part.kind === "reasoning")));
  return { parts, stop: broken ? "broken" : stop, output, reasoning };
}

function partsOf({ reasoning, text, tools = [] }: Answer): Part[] {
  const calls = tools.map(({ name, input }): Part => {
    return { kind: "call", name, text: typeof input === "string" ? input : JSON.stringify(input ?? {}), whole: true };
  });
  return [
    ...(reasoning ? [{ kind: "reasoning" as const, text: reasoning }] : []),
    ...(text ? [{ kind: "text" as const, text }] : []),
    ...calls,
  ];
}

/** The deltas in which a text is streamed. None splits a character. */
export function chunksOf(text: string): string[] {
  return text.match(new RegExp(`.{1,${Math.ceil(text.length / CHUNKS) || 1}}`, "gsu")) ?? [];
}

/** A call's input, for the protocols that carry it as an object. A call that was cut off has none. */
export function inputOf(call: Extract<Part, { kind: "call" }>): unknown {
  try {
    return JSON.parse(call.text);
  } catch {
    return {};
  }
}
