import { isDeepStrictEqual } from "node:util";
import type { Config } from "../../config/schema.ts";
import { JobError } from "../../workflow/failure.ts";
import type { Conversation, Turn } from "./conversation.ts";
import type { ToolCall } from "./reply.ts";

const REPEATS = { within: 20, warn: 3, stop: 5 };

/** Counts the newest turn and each recent one that made the same call, to the same effect, on the same files. */
export function countRepeats({ turns, limitsFrom, change }: Conversation, call: ToolCall, output: string): number {
  const from = Math.max(limitsFrom, change?.turn ?? 0, turns.length - REPEATS.within);
  const repeated = turns
    .slice(from, -1)
    .filter((turn) =>
      turn.exchanges.some(
        ({ call: earlier, result }) =>
          earlier.toolName === call.toolName &&
          (result?.full ?? result?.text) === output &&
          isDeepStrictEqual(earlier.input, call.input),
      ),
    );
  return repeated.length + 1;
}

export function repeatWarning(repeats: number): string {
  if (repeats < REPEATS.warn) return "";
  return `\n[This call has had this result ${repeats} times. Do something else, or submit: at ${REPEATS.stop} the step is stopped.]`;
}

/** What was wrong with a turn that tried to end the step and did not. */
export function invalidEnding({ exchanges, response }: Turn): string | undefined {
  if (exchanges.length > 0) {
    return exchanges.find(({ call, result }) => call.toolName === "submit" && result?.failed)?.result?.text;
  }
  if (response.broke) return `The provider could not finish its reply (${response.broke}).`;
  if (isEmpty(response)) return "Its reply was empty.";
  return response.cutOff ? "Its reply was cut off at the output limit." : "It replied without calling `submit`.";
}

function isEmpty({ parts, cutOff }: Turn["response"]): boolean {
  return parts.length === 0 && !cutOff;
}

/** The limit that forbids another call, if one does. */
export function limitReached(conversation: Conversation, config: Config): JobError | undefined {
  const turns = conversation.turns.slice(conversation.limitsFrom);
  // Providers drop a reply now and then, so in a long step those count only while they come in a row.
  const dropped = ({ response, exchanges }: Turn) => exchanges.length === 0 && (response.broke || isEmpty(response));
  const newestWhole = turns.findLastIndex((turn) => !dropped(turn));
  const invalid = turns.flatMap((turn, index) =>
    index < newestWhole && dropped(turn) ? [] : (invalidEnding(turn) ?? []),
  );
  const { repair_limit } = config.workflow_contract;
  if (invalid.length > repair_limit) {
    return new JobError(
      "invalid_result",
      `The model gave no valid result after ${repair_limit} repairs. ${invalid.at(-1)}`,
    );
  }
  const looping = turns.at(-1)?.exchanges.find(({ result }) => result && result.repeats >= REPEATS.stop);
  if (looping) {
    const { toolName } = looping.call;
    return new JobError(
      "call_limit",
      `The model made the same \`${toolName}\` call ${REPEATS.stop} times, with the same result.`,
    );
  }
  if (turns.length >= config.limits.calls_per_step) {
    return new JobError(
      "call_limit",
      `The step made ${turns.length} model calls without a result (limits.calls_per_step).`,
    );
  }
  return undefined;
}
