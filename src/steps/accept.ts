import type { z } from "zod";
import type { AgentTask } from "../agents/agent.ts";

/** A step's result must have the schema's shape, and then pass the checks that compare it with the step's facts. */
export function acceptor<Schema extends z.ZodType>(
  schema: Schema,
  check: (result: z.output<Schema>) => string[] = () => [],
): Pick<AgentTask<z.output<Schema>>, "schema" | "accept"> {
  return {
    schema,
    accept(submitted) {
      const parsed = schema.safeParse(withoutNulls(submitted));
      const problems = parsed.success
        ? check(parsed.data)
        : parsed.error.issues.slice(0, 20).map((issue) => `${issue.path.join(".") || "result"}: ${issue.message}`);
      return parsed.success && problems.length === 0 ? { result: parsed.data } : { problems };
    },
  };
}

/** Models write null for a field that they have nothing to put in, and that is not worth a paid repair. */
function withoutNulls(value: unknown, depth = 0): unknown {
  if (typeof value !== "object" || value === null || depth > 8) return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth + 1));
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item, depth + 1)]));
}
