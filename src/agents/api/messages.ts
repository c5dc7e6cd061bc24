import { argumentsId, maskArguments, maskText, resultId } from "../../context/compaction-stubs.ts";
import type { Conversation, Exchange, Turn } from "./conversation.ts";
import { repeatWarning } from "./limits.ts";
import type { Message } from "./sdk.ts";

export function userMessage(...texts: (string | undefined)[]): Message & { role: "user" } {
  return { role: "user", content: texts.flatMap((text) => (text?.trim() ? { type: "text" as const, text } : [])) };
}

/** The task, which is never compacted. After a summary, the newest follow-up is repeated here word for word. */
export function openingTexts({ opening, summary, turns, liveFrom }: Conversation): string[] {
  if (summary === undefined) return [opening.shared, opening.own];
  const newest = turns.findLastIndex((turn) => turn.followUp !== undefined);
  return [opening.shared, opening.own, (newest < liveFrom && turns[newest]?.followUp) || "", summary];
}

export function shownArguments({ call, number }: Exchange, { masked }: Turn): Record<string, unknown> {
  const input = call.input ?? {};
  return masked === "all" && call.toolName !== "submit" ? maskArguments(input, argumentsId(number)) : input;
}

export function shownResult({ result, number }: Exchange, { masked }: Turn): string {
  if (!result) return "Not run.";
  return masked ? maskText(result.text, resultId(number)) : result.text + repeatWarning(result.repeats);
}

/** What the user says after a turn, if anything. */
export function closingText({ followUp, exchanges, response }: Turn): string | undefined {
  if (followUp !== undefined || exchanges.length > 0) return followUp;
  if (response.broke) return `That reply failed (${response.broke}). Make any tool call again, with valid arguments.`;
  return response.cutOff
    ? "That was cut off at the output limit. Be briefer, and end with `submit`."
    : "Go on, or end with `submit`.";
}

const rendered = new WeakMap<Turn, Message[]>();

export function turnMessages(turn: Turn): Message[] {
  return rendered.getOrInsertComputed(turn, render);
}

/** Masking changes only the text inside calls and results, so pairs, reasoning and signatures stay as they came. */
function render(turn: Turn): Message[] {
  const assistant: Message = {
    role: "assistant",
    providerOptions: turn.response.parts.find((part) => part.providerOptions?.openaiCompatible)?.providerOptions,
    content: turn.response.parts.map((part) => {
      if (part.type !== "tool-call") return part;
      const exchange = turn.exchanges.find(({ call }) => call === part);
      return { ...part, input: exchange && shownArguments(exchange, turn) };
    }),
  };
  const results: Message = {
    role: "tool",
    content: turn.exchanges.map((exchange) => ({
      type: "tool-result",
      toolCallId: exchange.call.toolCallId,
      toolName: exchange.call.toolName,
      output: { type: exchange.result?.failed ? "error-text" : "text", value: shownResult(exchange, turn) },
    })),
  };
  return [assistant, results, userMessage(closingText(turn))].filter(({ content }) => content.length > 0);
}
