import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { messageOf } from "../errors.ts";
import { ITEM_KINDS, ITEM_STATUSES, type Item } from "../workflow/backlog-item.ts";
import { readText } from "./read-text.ts";
import type { Workspace } from "./workspace.ts";

const MAX_BYTES = 1024 * 1024;

/** teams_runtime writes an empty string for a value that is absent. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === "" || value === null ? undefined : value), schema.optional());
const word = <Choice extends string>(choices: readonly [Choice, ...Choice[]]) =>
  optional(z.string().trim().toLowerCase().pipe(z.enum(choices)));
const time = optional(z.coerce.date().transform((date) => date.getTime()));

const fileSchema = z.object({
  backlog_id: z
    .string()
    .trim()
    .regex(/^[\w.-]{1,100}$/),
  title: z.string().trim().min(1),
  summary: optional(z.string()),
  scope: optional(z.string()),
  kind: word(ITEM_KINDS),
  source: optional(z.string()),
  acceptance_criteria: optional(z.array(z.string())),
  priority_rank: optional(z.coerce.number().int().nonnegative()),
  status: word(ITEM_STATUSES),
  blocked_reason: optional(z.string()),
  required_inputs: optional(z.array(z.string())),
  recommended_next_step: optional(z.string()),
  created_at: time,
  updated_at: time,
});

export function importFolder(workspace: Workspace): string {
  return join(workspace.machineDir, "backlog");
}

/** Reads teams_runtime's backlog, one JSON file an item. The files are left as they are. */
export function readImportable(workspace: Workspace, now: number): { items: Item[]; unreadable: string[] } {
  const folder = importFolder(workspace);
  const result: { items: Item[]; unreadable: string[] } = { items: [], unreadable: [] };
  for (const name of existsSync(folder)
    ? readdirSync(folder)
        .filter((file) => /\.json$/i.test(file))
        .sort()
    : []) {
    const file = join(folder, name);
    try {
      result.items.push(itemOf(fileSchema.parse(JSON.parse((readText(file, MAX_BYTES) ?? "").trim())), now));
    } catch (error) {
      const cause =
        error instanceof z.ZodError
          ? error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; ")
          : error instanceof SyntaxError
            ? `it is not valid JSON (${error.message.replace(/\s+/g, " ")})`
            : messageOf(error);
      result.unreadable.push(`${file} was not imported: ${cause}`);
    }
  }
  return result;
}

function itemOf(file: z.output<typeof fileSchema>, now: number): Item {
  const { status = "pending", scope, required_inputs = [] } = file;
  const lines = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join("\n");
  return {
    id: file.backlog_id,
    title: file.title,
    summary: lines(file.summary, scope && scope !== file.summary && `Scope: ${scope}`),
    kind: file.kind ?? "feature",
    source: file.source ?? "user",
    acceptance_criteria: file.acceptance_criteria ?? [],
    priority_rank: file.priority_rank ?? 0,
    // The sprint that had selected it does not come along.
    status: status === "selected" ? "pending" : status,
    work: null,
    failures: Number(status === "carried_over"),
    reason: lines(
      file.blocked_reason,
      required_inputs.length > 0 && `Needs: ${required_inputs.join("; ")}`,
      file.recommended_next_step,
    ),
    blocked_at: null,
    created_at: file.created_at ?? now,
    updated_at: file.updated_at ?? now,
  };
}
