import { newParse } from "../workflow/parser.ts";
import type { Handler } from "./handlers.ts";
import { newId } from "./ids.ts";
import { agreeTerms } from "./terms.ts";

export const startParse: Handler<"parse"> = async ({ runtime, scheduler }, { task, cwd, options }, env) => {
  const settings = await runtime.settings(env);
  // The parser is told nothing of the repository, so it has no base, and waits for no look at the checkout.
  const target = {
    repository: cwd ?? runtime.workspace.root,
    subfolder: "",
    base: "",
    baseBranch: undefined,
    earlier: [],
  };
  const { terms } = await agreeTerms({ settings, scope: "request", options });
  const id = newId(runtime.store, "p");
  scheduler.start(newParse({ ...terms, id, target, task }), env);
  return { work: id, notes: [] };
};
