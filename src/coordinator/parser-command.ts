import { newParse } from "../workflow/parser.ts";
import type { Handler } from "./handlers.ts";
import { newId } from "./ids.ts";
import { findTarget } from "./target.ts";
import { agreeTerms } from "./terms.ts";

export const startParse: Handler<"parse"> = async ({ runtime, scheduler }, { task, cwd, options }, env) => {
  const settings = await runtime.settings(env);
  const { target } = await findTarget(runtime.workspace, cwd, settings.env);
  const { terms } = await agreeTerms({ settings, scope: "request", options });
  const id = newId(runtime.store, "p");
  scheduler.start(newParse({ ...terms, id, target, task }), env);
  return { work: id, notes: [] };
};
