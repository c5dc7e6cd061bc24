import { posix } from "node:path";
import type { Clone } from "./clone.ts";
import { readPackage } from "./manifests.ts";
import { tidyPath } from "./paths.ts";

/** What some shell commands lead to, as far as their words tell. */
export interface Reach {
  /** Names of package.json scripts. */
  scripts: Set<string>;
  /** Files that are executed, or loaded as config. */
  executed: Set<string>;
  /** Every file that is named, also as a mere argument. */
  named: Set<string>;
}

const scriptRunner = /^(npm|pnpm|yarn|bun|npm-run-all2?|run-[sp]|concurrently|turbo|lerna|nx|--run)$/;
const interpreter = /^(node|tsx|ts-node|bun|deno|zx|(ba|z|da)?sh|bats|python[\d.]*|ruby|perl|php|source|\.|include)$/;
const loadsFile = /^(-[rcf]|--(require|import|loader|config|rcfile|opts|setup\w*|preload|env-file|project))$/;
const passedOver = /^(-.*|[A-Z_]\w*=.*|run|env|exec|cross-env|npx|time|nyc|c8|if|then|else|do|!)$/;
const aliases: Record<string, string> = { t: "test", tst: "test" };

/** Follows `commands` through the scripts of package.json in `folders`, and through shell scripts and Makefiles. */
export async function reachOf(options: {
  clone: Clone;
  tree: string;
  commands: readonly string[];
  folders?: Iterable<string>;
}): Promise<Reach> {
  const { clone, tree } = options;
  const files = await clone.entries(tree);
  const reach: Reach = { scripts: new Set(), executed: new Set(), named: new Set() };
  const folders = new Set(options.folders);
  const queue = options.commands.map((text) => ({ text, folder: "." }));
  const followed = new Set<string>();
  const follow = (key: string, text: string, folder: string) => {
    if (!followed.has(key)) queue.push({ text, folder });
    followed.add(key);
  };

  async function followScripts(words: readonly string[], from: string) {
    const patterns = words.map((word) => aliases[word] ?? word.replace(/^npm:/, ""));
    for (const folder of new Set([from, ...folders])) {
      const { scripts = {} } = (await readPackage(clone, tree, `${folder}/package.json`)) ?? {};
      for (const [name, text] of Object.entries(scripts)) {
        if (!patterns.some((pattern) => callsScript(pattern, name))) continue;
        reach.scripts.add(name);
        follow(`${folder} ${name}`, text, folder);
      }
    }
  }

  async function followFile(path: string, folder: string) {
    reach.executed.add(path);
    if (followed.has(path) || !/(^|\/)[^./]+$|\.(sh|bash|mk)$/.test(path)) return;
    follow(path, (await clone.readFile(tree, path)) ?? "", folder);
  }

  for (const command of queue) {
    let { folder } = command;
    for (const words of simpleCommands(command.text)) {
      const fileOf = (word: string) =>
        ["", ".js", ".cjs", ".mjs", ".ts"]
          .map((ending) => tidyPath(posix.join(folder, word + ending)))
          .find((path) => files.has(path));
      if (words[0] === "cd") folder = tidyPath(posix.join(folder, words.at(-1) ?? "."));
      if (words.some((word) => scriptRunner.test(word))) await followScripts(words, folder);
      if (words.includes("make") && fileOf("Makefile")) await followFile(posix.join(folder, "Makefile"), folder);
      let runs = true;
      for (const [index, word] of words.entries()) {
        const path = fileOf(word);
        const loaded = loadsFile.test(words[index - 1] ?? "");
        if (path) reach.named.add(path);
        if (path && (runs || loaded)) await followFile(path, folder);
        if (word === "--check") runs = false;
        else if (!passedOver.test(word) && !loaded) runs = interpreter.test(posix.basename(word));
      }
    }
  }
  return reach;
}

/** `test` calls `pretest` and `posttest` too, and `test:*` calls `test:unit`. */
function callsScript(word: string, script: string): boolean {
  if (word.endsWith("*")) return script.startsWith(word.split("*")[0] ?? "");
  return [word, `pre${word}`, `post${word}`].includes(script);
}

function simpleCommands(text: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of text.matchAll(/#.*|[;&|()\n]|(?:'[^'\n]*'|"[^"\n]*"|[^\s;&|()'"])+/g)) {
    if (/^[#;&|()\n]/.test(token)) {
      commands.push([]);
      continue;
    }
    const word = token.replace(/['"]|^@/g, "");
    commands.at(-1)?.push(...(word.startsWith("--") ? word.split("=") : [word]));
    // A quoted argument may be a command of its own, as for `sh -c` or `concurrently`.
    if (/\s/.test(word)) commands.splice(-1, 0, ...simpleCommands(word));
  }
  return commands;
}
