import type { ToolName } from "../../workflow/vocabulary.ts";
import type { AgentTask } from "../agent.ts";

/** A CLI's tools, by the name of ours that each stands for. */
export type ToolTable = ReadonlyMap<string, ToolName>;

export const CHANGE_FILES: readonly string[] = ["edit", "write", "delete"] satisfies ToolName[];

/** The CLI's tools that a step needs. A shell finds files as well as the tools for that do, and costs no more tokens. */
export function toolsFor({ tools, access }: AgentTask<unknown>, table: ToolTable): string[] {
  const unneeded = [...(tools.includes("bash") ? ["list", "search"] : []), ...(access === "read" ? CHANGE_FILES : [])];
  return [...table].flatMap(([name, ours]) => (tools.includes(ours) && !unneeded.includes(ours) ? [name] : []));
}

export function usesFiles({ tools }: AgentTask<unknown>): boolean {
  return tools.some((tool) => tool !== "web_search" && tool !== "recall");
}
