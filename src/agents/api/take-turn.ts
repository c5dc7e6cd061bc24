import { inputTokens } from "../../cost/usage.ts";
import { JobError } from "../../workflow/failure.ts";
import { compact } from "./compact.ts";
import { applyEntry, type Conversation } from "./conversation.ts";
import type { ModelResponse } from "./entries.ts";
import { invalidEnding } from "./limits.ts";
import { promptMessages } from "./prompt-layout.ts";
import { promptSize } from "./prompt-size.ts";
import type { Reply } from "./reply.ts";
import { digest } from "./session.ts";
import type { Step } from "./step.ts";
import { summarize } from "./summarize.ts";

/** Adds the model's next response to the conversation. */
export async function takeTurn(step: Step, conversation: Conversation): Promise<void> {
  await compact(step, conversation);
  try {
    await callModel(step, conversation);
  } catch (error) {
    const tooLong = error instanceof JobError && error.failure.cause === "context";
    if (!tooLong || conversation.liveFrom === conversation.turns.length) throw error;
    await summarize(step, conversation, { refused: true });
    await callModel(step, conversation);
  }
}

async function callModel(step: Step, conversation: Conversation): Promise<void> {
  const { task, host, client, definitions } = step;
  const size = promptSize(conversation, step.definitionsSize);
  // Some servers would cut the task off in silence.
  if (size.likely > client.window) {
    throw new JobError(
      "context",
      `The prompt is about ${size.likely} tokens, and ${task.model.id} takes ${client.window}. Split the work, or use a model with a larger window.`,
    );
  }

  const { prompt_cache } = host.config;
  const { breakpoint } = client.dialect;
  const { system } = conversation.opening;
  const layout = breakpoint && { breakpoint, hasSibling: task.prompt.hasSibling, goesOn: step.tools.size > 0 };
  const newest = conversation.turns.slice(conversation.limitsFrom).at(-1);
  const at = step.now();
  const entry = ({ parts, ended, reason, usage }: Reply): ModelResponse => ({
    api: "response",
    at,
    parts,
    cutOff: ended === "cut_off",
    broke: ended === "broken" ? reason : undefined,
    inputTokens: usage && inputTokens(usage),
    // Anthropic does not always say how much of the output was reasoning.
    reasoningTokens:
      usage?.reasoning || (parts.some(({ type }) => type === "reasoning") ? (usage?.output ?? client.outputLimit) : 0),
  });
  const reply = await client.call({
    purpose: newest && invalidEnding(newest) ? "repair" : "work",
    prompt: promptMessages(conversation, prompt_cache ? layout : undefined),
    tools: definitions,
    inputTokens: size.most,
    // Prompts under different keys share no cache, so the key covers only what every todo has in common.
    cacheKey: prompt_cache ? digest(task.model.id, definitions, system) : undefined,
    entries: (reply) => [entry(reply)],
  });
  applyEntry(conversation, entry(reply));
}
