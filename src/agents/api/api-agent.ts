import { maskingPays } from "../../context/compaction.ts";
import { sizeOf } from "../../context/tokens.ts";
import type { Agent } from "../agent.ts";
import { answerCalls } from "./answer-calls.ts";
import { openClient } from "./client.ts";
import { limitReached } from "./limits.ts";
import { sendableFrom } from "./sendable.ts";
import { enterSession } from "./session.ts";
import { type LoopOptions, record } from "./step.ts";
import { takeTurn } from "./take-turn.ts";
import { toolDefinitions, toolsFor } from "./tools/toolbox.ts";

export function createApiAgent(options: LoopOptions): Agent {
  return async (task, host) => {
    const { model, step: name, work, maxOutputTokens } = task;
    const client = await openClient({ model, step: name, work, maxOutputTokens, host });
    const tools = toolsFor(task, client.dialect);
    const definitions = toolDefinitions(tools, task.schema, client.dialect);
    const definitionsSize = sizeOf(JSON.stringify(definitions));
    const sendable = sendableFrom(host.worktree?.dir);
    const step = { ...options, task, host, client, tools, definitions, definitionsSize, sendable };

    const conversation = await enterSession(step);
    for (;;) {
      const accepted = await answerCalls(step, conversation);
      if (accepted) return accepted.result;
      const limit = limitReached(conversation, host.config);
      if (limit) {
        await record(step, conversation, { api: "stop" });
        throw limit;
      }
      await takeTurn(step, conversation);
    }
  };
}

export const apiAgent = createApiAgent({ now: () => Date.now(), shouldMask: maskingPays });
