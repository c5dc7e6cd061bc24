import { copyAttachments, saveAttachments } from "../config/attachments.ts";
import type { Env } from "../config/env.ts";
import { newRequest } from "../workflow/request.ts";
import type { CommandOf, Receipt } from "./commands.ts";
import type { Team } from "./handlers.ts";
import { newId } from "./ids.ts";
import { findTarget } from "./target.ts";
import { agreeTerms } from "./terms.ts";

type Start = Pick<CommandOf<"do">, "task" | "cwd" | "options"> & {
  attachments?: CommandOf<"do">["attachments"];
  /** The backlog item that it runs, and what stores that item once the request is sure to start. */
  item?: string;
  before?(): void;
};

export async function launchRequest({ runtime, scheduler }: Team, start: Start, env?: Env): Promise<Receipt> {
  const { task, cwd, options, item } = start;
  const { workspace } = runtime;
  const settings = await runtime.settings(env);
  const { target, notes: where } = await findTarget(workspace, cwd, settings.env);
  const { terms, notes } = await agreeTerms({ settings, scope: "request", options });
  const id = newId(runtime.store, "r");
  saveAttachments(workspace, id, start.attachments ?? []);
  if (item) copyAttachments(workspace, item, id);
  start.before?.();
  scheduler.start(newRequest({ ...terms, id, task, target, item }), env);
  return { work: id, notes: [...where, ...notes] };
}
