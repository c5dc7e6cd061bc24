import { existsSync } from "node:fs";
import { resolve } from "node:path";

const MENTION = /(?<!\\)@("[^"\n\r]*"|(?:\\.|[^\s,;!?()[\]{}."'`]|\.(?!\s|$))+)/g;

/**
 * Keeps a prompt text. gemini runs one that begins with a slash as its own command. Where an `@` names a file, it
 * attaches that file and respaces every other `@`, so those few are escaped, and the rest reach the model unchanged.
 */
export function asPlainText(prompt: string, cwd: string): string {
  const namesFile = (name: string) => {
    const path = name.replace(/\\(.)/g, "$1").replace(/^"|"$/g, "");
    return [path, path.replace(/(:|#L)\d.*$/, "")].some((candidate) => existsSync(resolve(cwd, candidate)));
  };
  return prompt
    .replace(MENTION, (mention, name) => (namesFile(name) ? mention.replaceAll("@", "\\@") : mention))
    .replace(/^\s*\//, "Task:\n$&");
}
