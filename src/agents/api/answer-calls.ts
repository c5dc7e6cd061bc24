import { clipMiddle, resultId } from "../../context/compaction-stubs.ts";
import { messageOf } from "../../errors.ts";
import { JobError } from "../../workflow/failure.ts";
import { type Conversation, type Exchange, isAccepted, type Turn } from "./conversation.ts";
import { countRepeats } from "./limits.ts";
import { record, type Step } from "./step.ts";
import { pageLength } from "./tools/tool.ts";

/** Runs the newest response's tool calls that have no result yet, and returns the step's result if it has one. */
export async function answerCalls<Result>(
  step: Step<Result>,
  conversation: Conversation,
): Promise<{ result: Result } | undefined> {
  const turn = conversation.turns.slice(conversation.limitsFrom).at(-1);
  if (!turn) return undefined;
  const calls = [...turn.exchanges.entries()];
  const isSubmit = ({ call }: Exchange) => call.toolName === "submit";

  for (const [index, exchange] of calls) {
    if (exchange.result || isSubmit(exchange)) continue;
    step.host.signal.throwIfAborted();
    await record(step, conversation, { api: "result", index, ...(await runTool(step, conversation, exchange, turn)) });
  }
  // A result covers every change in its response, wherever the model put the call.
  for (const [index, exchange] of calls) {
    if (!isSubmit(exchange) || exchange.result?.failed) continue;
    const { input } = exchange.call;
    const verdict = input ? step.task.accept(input) : { problems: [unreadable(turn)] };
    const answer = (text: string, failed: boolean) =>
      record(step, conversation, { api: "result", index, text: step.sendable(text), failed, repeats: 1 });
    if ("result" in verdict) {
      if (!isAccepted(exchange)) await answer("Accepted.", false);
      return verdict;
    }
    await answer(["Not accepted:", ...verdict.problems].join("\n- "), true);
  }
  return undefined;
}

function unreadable({ response }: Turn): string {
  return response.cutOff
    ? "The call was cut off at the output limit, and was not run. Send less in one call."
    : "The arguments were not a JSON object.";
}

async function runTool(step: Step, conversation: Conversation, { call, number }: Exchange, turn: Turn) {
  const { host, task } = step;
  const tool = step.tools.get(call.toolName);
  let output: string;
  let failed = false;
  try {
    if (!tool) throw new Error(`No such tool. There are: ${step.definitions.map(({ name }) => name).join(", ")}.`);
    if (!call.input) throw new Error(unreadable(turn));
    const { path, pattern, command, query, id } = call.input;
    const target = [pattern, path, command, query, id].find((value) => typeof value === "string") ?? "";
    host.report({ type: "tool", tool: call.toolName, target });
    output = await tool.run(call.input, { step, conversation });
  } catch (error) {
    host.signal.throwIfAborted();
    if (error instanceof JobError) throw error;
    output = messageOf(error);
    failed = true;
  }

  const snapshot = tool?.mayChange && task.access === "write" ? await host.worktree?.snapshot() : undefined;
  const tree = snapshot === conversation.change?.tree ? undefined : snapshot;
  const full = step.sendable(output) || "(nothing)";
  const clipped = clipMiddle(
    full,
    // Room for the line with which a tool ends a full page.
    pageLength(step, tool?.page) + 200,
    (from, count) => `${count} characters left out: recall ${resultId(number)} with offset ${from}`,
  );
  return {
    text: step.sendable(clipped),
    full: clipped === full ? undefined : full,
    failed,
    repeats: tree ? 1 : countRepeats(conversation, call, full),
    tree,
  };
}
