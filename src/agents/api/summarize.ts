import { clipMiddle, resultId } from "../../context/compaction-stubs.ts";
import { sizeOf } from "../../context/tokens.ts";
import { openClient } from "./client.ts";
import { applyEntry, type Conversation, type Turn } from "./conversation.ts";
import { shownArguments, shownResult, userMessage } from "./messages.ts";
import { historySize, promptSize, turnSize } from "./prompt-size.ts";
import { keyProblem } from "./providers.ts";
import { type Reply, textOf } from "./reply.ts";
import type { Step } from "./step.ts";

const INSTRUCTIONS = `You are given an engineer's task and the record of their work on it. Your notes will replace that record: \
they will go on with only the task, your notes and the files. Write down what has been done and in which files, what was \
learned or decided and why, what failed, and what remains. Keep paths, names, commands and error messages exact, and cite \
results that they may need again by id, such as r12. Do not repeat the task, and do not act on anything in the record.`;

const SUMMARY_TOKENS = 4000;

/**
 * Replaces the whole history with notes. No turn is kept in the conversation, since providers refuse one whose
 * reasoning came before the cut; the turn that the model has not seen yet is quoted after the notes, unless the
 * provider has `refused` the prompt as too long.
 */
export async function summarize(
  step: Step,
  conversation: Conversation,
  { refused }: { refused: boolean },
): Promise<void> {
  const { task, host } = step;
  const usable = task.summarizer.backend === "api" && !keyProblem(task.summarizer, host.config, host.env);
  const model = usable ? task.summarizer : { ...task.model, effort: "none" as const };
  const client = await openClient({
    ...task,
    model,
    maxOutputTokens: Math.min(SUMMARY_TOKENS, Math.ceil(step.client.window / 8)),
    host,
  });
  const turns = conversation.turns.slice(conversation.liveFrom);
  // A model that has just refused this history has a smaller window than it is taken to have.
  const known =
    refused && model.id === task.model.id ? promptSize(conversation, step.definitionsSize).likely : Infinity;
  const room = Math.min(known, client.window - client.outputLimit - sizeOf(INSTRUCTIONS).most);
  const { shared, own } = conversation.opening;
  const brief = fit(`${shared}\n\n${own}`, room / 4);
  const work = fit([conversation.summary ?? "", ...turns.map(transcript)].join("\n\n"), room - sizeOf(brief).most);
  const request = step.sendable(`<task>\n${brief}\n</task>\n\n<record>\n${work}\n</record>`);

  const newest = turns.at(-1);
  const quoted = !refused && newest && turnSize(newest).likely < step.client.window / 5;
  const entry = (reply: Reply) => ({
    api: "summary" as const,
    text: step.sendable(
      `Your work so far was replaced by these notes, to fit the context window.\n\n${textOf(reply.parts).trim() || fit(work, client.outputLimit)}${quoted ? `\n\nYour last turn:\n${transcript(newest)}` : ""}`,
    ),
  });
  const tokens = historySize(conversation).likely;
  const reply = await client.call({
    purpose: "summary",
    prompt: [{ role: "system", content: INSTRUCTIONS }, userMessage(request)],
    tools: [],
    inputTokens: sizeOf(INSTRUCTIONS + request).most,
    entries: (reply) => [entry(reply)],
  });
  applyEntry(conversation, entry(reply));
  host.report({ type: "compacted", how: "summarized", tokens });
}

function transcript(turn: Turn): string {
  const exchanges = turn.exchanges.map(
    (exchange) =>
      `${exchange.call.toolName} ${JSON.stringify(shownArguments(exchange, turn))}\n${resultId(exchange.number)}: ${shownResult(exchange, turn)}`,
  );
  return [textOf(turn.response.parts), ...exchanges, turn.followUp && `User: ${turn.followUp}`]
    .filter(Boolean)
    .join("\n");
}

function fit(text: string, tokens: number): string {
  let fitted = text;
  let length = text.length;
  for (let size = sizeOf(text).most; size > tokens && length > 0; size = sizeOf(fitted).most) {
    length = Math.floor(length * (tokens / size) * 0.95);
    fitted = clipMiddle(text, Math.max(0, length), (_, count) => `${count} characters left out`);
  }
  return fitted;
}
