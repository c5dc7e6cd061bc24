import type { z } from "zod";
import { TOOLS, type ToolName } from "../../../workflow/vocabulary.ts";
import type { AgentTask } from "../../agent.ts";
import { jsonSchemaOf } from "../../json-schema.ts";
import type { Dialect } from "../dialects/dialect.ts";
import type { ToolDefinition } from "../sdk.ts";
import { bash } from "./bash.ts";
import { edit, remove, write } from "./change.ts";
import { list, search } from "./find.ts";
import { read } from "./read.ts";
import { recall } from "./recall.ts";
import type { Tool } from "./tool.ts";
import { webSearch } from "./web-search.ts";

const ALL: Record<ToolName, Tool> = {
  list,
  read,
  search,
  edit,
  write,
  delete: remove,
  bash,
  recall,
  web_search: webSearch,
};

/** In one fixed order, since the tools open the cached prefix. Any output may be clipped, so `recall` comes with all. */
export function toolsFor(task: AgentTask<unknown>, dialect: Dialect): Map<string, Tool> {
  const usable = task.tools.filter(
    (name) =>
      (task.access === "write" || ALL[name].mayChange !== "always") && (name !== "web_search" || dialect.search),
  );
  const names = TOOLS.filter((name) => usable.includes(name) || (name === "recall" && usable.length > 0));
  return new Map(names.map((name) => [name, ALL[name]]));
}

export function toolDefinitions(
  tools: ReadonlyMap<string, Tool>,
  result: z.ZodType,
  dialect: Dialect,
): ToolDefinition[] {
  const submit = ["submit", { description: "End the step with its result.", input: result }] as const;
  return [...tools, submit].map(([name, { description, input }]) => ({
    type: "function",
    name,
    description,
    inputSchema: jsonSchemaOf(input),
    ...dialect.toolSettings,
  }));
}
