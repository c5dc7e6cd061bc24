import type { History } from "../../context/compaction.ts";
import type { Size } from "../../context/tokens.ts";
import type { AgentHost, AgentTask } from "../agent.ts";
import type { Client } from "./client.ts";
import { applyEntry, type Conversation } from "./conversation.ts";
import type { Entry, Opening } from "./entries.ts";
import type { ToolDefinition } from "./sdk.ts";
import type { Tool } from "./tools/tool.ts";

export interface LoopOptions {
  now(): number;
  /** Asked before each call. */
  shouldMask(history: History): boolean;
}

/** What stays the same while one step runs. */
export interface Step<Result = unknown> extends LoopOptions {
  task: AgentTask<Result>;
  host: AgentHost;
  client: Client;
  tools: ReadonlyMap<string, Tool>;
  /** Those tools and `submit`, as the model is shown them. */
  definitions: ToolDefinition[];
  definitionsSize: Size;
  sendable(text: string): string;
}

export async function record(step: Step, conversation: Conversation, entry: Exclude<Entry, Opening>): Promise<void> {
  await step.host.journal.append(entry);
  applyEntry(conversation, entry);
}
