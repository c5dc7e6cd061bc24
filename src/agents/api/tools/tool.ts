import { z } from "zod";
import type { Readable } from "../../../repo/review-tree.ts";
import type { Worktree } from "../../../repo/worktree.ts";
import type { Conversation } from "../conversation.ts";
import type { Step } from "../step.ts";

export interface ToolContext {
  step: Step;
  conversation: Conversation;
}

/** Whatever `run` throws, except a `JobError`, is shown to the model as a failed result. */
export interface Tool<Input = Record<string, unknown>> {
  description: string;
  input: z.ZodType<Input>;
  /** `always`: its purpose is to change files. `maybe`: read-only steps may have it too. */
  mayChange?: "always" | "maybe";
  /** The characters of its output that the model is shown at once. */
  page?: number;
  run(input: Input, context: ToolContext): Promise<string>;
}

export function defineTool<Input extends Record<string, unknown>>(tool: Tool<Input>): Tool {
  return {
    ...tool,
    run(given, context) {
      // Models often write null for an argument that they leave out.
      const input = tool.input.safeParse(
        Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)),
      );
      if (!input.success) throw new Error(`Bad arguments:\n${z.prettifyError(input.error)}`);
      return tool.run(input.data, context);
    },
  };
}

export const FILE_PAGE = 48_000;

/** A page is cut down for a small window, to about an eighth of it. */
export function pageLength({ client }: Step, page = 16_000): number {
  return Math.min(page, Math.ceil(client.window / 2));
}

export function worktreeOf({ step }: ToolContext): Worktree {
  if (!step.host.worktree) throw new Error("This step has no files.");
  return step.host.worktree;
}

export async function readableOf(context: ToolContext): Promise<Readable> {
  return context.step.host.sparse?.() ?? worktreeOf(context);
}

export const position = z.coerce.number().int().nonnegative().optional();
