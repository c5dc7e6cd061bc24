import { z } from "zod";
import { MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS } from "../config/attachments.ts";
import { UsageError } from "../errors.ts";
import { sourceSchema } from "../review/source.ts";
import { ITEM_KINDS } from "../workflow/backlog-item.ts";
import { runOptionsSchema } from "../workflow/run-options.ts";
import { MAX_ROUNDS } from "../workflow/squad/profile.ts";
import { LEVELS } from "../workflow/vocabulary.ts";

/** About 25,000 tokens, which every step of the work is sent. A longer text belongs in the repository. */
const MAX_TEXT = 100_000;

const ownerText = (name: string) =>
  z
    .string()
    .max(
      MAX_TEXT,
      `${name} is longer than ${MAX_TEXT.toLocaleString("en")} characters. Put the detail in a file of the repository.`,
    )
    .overwrite((text) => text.replaceAll("\r\n", "\n").trim())
    .min(1, `${name} is empty.`);

const options = runOptionsSchema.default({});
const rounds = z
  .int()
  .min(1, "A squad needs at least 1 round.")
  .max(MAX_ROUNDS, `A squad has at most ${MAX_ROUNDS} rounds.`)
  .optional();
const optionalText = z.string().trim().max(MAX_TEXT).default("");
const texts = (name: string) => z.array(ownerText(name)).max(200).default([]);
const attachments = z
  .array(
    z.object({
      name: z.string(),
      base64: z
        .string()
        .max(
          Math.ceil(MAX_ATTACHMENT_BYTES / 3) * 4,
          `An attachment is larger than ${MAX_ATTACHMENT_BYTES >> 20} MiB.`,
        ),
    }),
  )
  .max(MAX_ATTACHMENTS, `There are more than ${MAX_ATTACHMENTS} attachments.`)
  .default([]);

/** `cwd` is the folder that a terminal's command was given in. */
const start = { cwd: z.string().optional(), options };
/** Work by its id, or else the newest unfinished work of a kind. */
const which = { id: z.string().optional(), kind: z.enum(["sprint", "goal"]).optional() };
const command = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** Everything that changes state is one of these, whichever channel it came from. */
export const commandSchema = z.discriminatedUnion("type", [
  command("do", { ...start, task: ownerText("The task"), attachments }),
  command("resume", {
    ...which,
    answer: ownerText("The reply").optional(),
    todo: z.int().positive().optional(),
    options,
    attachments,
    rounds,
  }),
  command("cancel", which),
  command("interrupt", which),
  command("backlog_add", {
    ...start,
    text: ownerText("The item"),
    kind: z.enum(ITEM_KINDS).default("feature"),
    rank: z.int().nonnegative().optional(),
    criteria: texts("A criterion"),
    urgent: z.boolean().default(false),
    attachments,
  }),
  command("backlog_set", {
    id: z.string(),
    action: z.enum(["approve", "drop"]).optional(),
    rank: z.int().nonnegative().optional(),
  }),
  command("backlog_import", {}),
  command("sprint_start", {
    ...start,
    milestone: optionalText,
    brief: optionalText,
    requirements: texts("A requirement"),
    source: z.string().max(100).optional(),
    yes: z.boolean().default(false),
    attachments,
  }),
  command("sprint_confirm", { id: which.id, options }),
  command("sprint_stop", { id: which.id }),
  command("sprint_require", { text: ownerText("The requirement"), attachments }),
  command("goal_start", { ...start, objective: ownerText("The objective"), stopCondition: optionalText }),
  command("squad", { project: z.string(), profile: z.string().max(200).optional(), rounds, options }),
  command("review", {
    ...start,
    source: sourceSchema.default({ type: "git" }),
    failOn: z.enum(LEVELS).optional(),
    fresh: z.boolean().default(false),
  }),
  command("execute", { ...start, name: z.string(), params: z.record(z.string(), z.string().max(10_000)).default({}) }),
  command("parse", { ...start, task: z.string().max(MAX_TEXT) }),
  command("pause", { role: z.string(), paused: z.boolean() }),
  command("dashboard", { port: z.int().min(1).max(65_535).optional() }),
  command("shut_down", {}),
]);

export type Command = z.input<typeof commandSchema>;
export type CommandOf<Type extends Command["type"]> = Extract<z.output<typeof commandSchema>, { type: Type }>;

export function parseCommand(input: unknown): z.output<typeof commandSchema> {
  const parsed = commandSchema.safeParse(input);
  if (!parsed.success) throw new UsageError(parsed.error.issues.map((issue) => issue.message).join("\n"));
  return parsed.data;
}

export interface Receipt {
  /** The work that the command started or changed. */
  work?: string;
  /** The backlog item that it made or changed. */
  item?: string;
  /** The work is meant to run unwatched. */
  background?: boolean;
  /** The link to the page that the daemon serves. It holds a token, so it is never logged. */
  url?: string;
  /** What the owner should know, a sentence each. */
  notes: string[];
}
