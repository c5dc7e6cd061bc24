import { createHash } from "node:crypto";
import { maskableTokens } from "../../context/compaction.ts";
import { sizeOf } from "../../context/tokens.ts";
import { cacheExpired, maskableHistory } from "./compact.ts";
import { type Conversation, isAccepted, replay, startConversation } from "./conversation.ts";
import { type Opening, ownEntries } from "./entries.ts";
import { promptSize } from "./prompt-size.ts";
import { record, type Step } from "./step.ts";

const TAKEN_OVER = "\n\nAn earlier attempt at this was interrupted. The files hold the changes that it made.";

export function digest(...values: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(values)).digest("hex").slice(0, 32);
}

/** Takes up the job where its journal ends, or continues the session's conversation, or starts a new one. */
export async function enterSession(step: Step): Promise<Conversation> {
  const { task, host } = step;
  const { job, prompt, model } = task;
  const terms = digest(model.id, model.effort, prompt.scope, step.definitions);
  const earlier = replay(ownEntries(await host.journal.read()));
  const tree = earlier?.job === job ? earlier.change?.tree : undefined;
  if (tree) await host.worktree?.restore(tree);
  if (earlier?.job === job && (earlier.opening.terms === terms || hasResult(earlier))) return earlier;

  const opening: Opening = {
    api: "open",
    job,
    terms,
    system: step.sendable(prompt.system),
    shared: step.sendable(prompt.shared),
    own: step.sendable(prompt.own) + (tree ? TAKEN_OVER : ""),
    tree,
  };
  const fresh = startConversation(opening);
  if (earlier?.opening.terms === terms && hasResult(earlier) && prompt.followUp?.trim()) {
    const text = step.sendable(prompt.followUp);
    if (worthContinuing(step, { earlier, fresh, followUp: text })) {
      await record(step, earlier, { api: "follow_up", job, text });
      return earlier;
    }
  }
  await host.journal.append(opening);
  return fresh;
}

function hasResult({ turns, limitsFrom }: Conversation): boolean {
  return turns.slice(limitsFrom).at(-1)?.exchanges.some(isAccepted) ?? false;
}

function worthContinuing(step: Step, ways: { earlier: Conversation; fresh: Conversation; followUp: string }): boolean {
  const { earlier, fresh, followUp } = ways;
  const tokens = promptSize(earlier, step.definitionsSize).likely;
  if (tokens > step.host.config.limits.session_tokens) return false;
  if (!cacheExpired(step, earlier)) return true;
  const continued = tokens - maskableTokens(maskableHistory(step, earlier)) + sizeOf(followUp).likely;
  return continued <= promptSize(fresh, step.definitionsSize).likely;
}
