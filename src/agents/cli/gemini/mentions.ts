import { existsSync } from "node:fs";
import { resolve } from "node:path";

const MENTION = /(?<!\\)@("[^"\n\r]*"|(?:\\.|[^\s,;!?()[\]{}."'`]|\.(?!\s|$))+)/g;

/**
 * Where an `@` in a prompt names a file, gemini attaches that file and respaces every other `@`. So those few are
 * escaped, and the rest reach the model unchanged.
 */
export function escapeMentions(prompt: string, cwd: string): string {
  const namesFile = (name: string) => {
    const path = name.replace(/\\(.)/g, "$1").replace(/^"|"$/g, "");
    return [path, path.replace(/(:|#L)\d.*$/, "")].some((candidate) => existsSync(resolve(cwd, candidate)));
  };
  return prompt.replace(MENTION, (mention, name) => (namesFile(name) ? mention.replaceAll("@", "\\@") : mention));
}
