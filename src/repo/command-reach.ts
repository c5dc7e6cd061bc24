import { posix } from "node:path";
import type { Clone } from "./clone.ts";
import { recipesFor } from "./makefile.ts";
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
  /** Every word, without any folder before it. */
  words: Set<string>;
}

const scriptRunner = /^(npm|pnpm|yarn|bun|npm-run-all2?|run-[sp]|concurrently|turbo|lerna|nx|--run)$/;
const interpreter = /^(node|tsx|ts-node|bun|deno|zx|(ba|z|da)?sh|bats|python[\d.]*|ruby|perl|php|source|\.)$/;
const testRunner = /^(node|tsx|mocha|tape?|jest|vitest|ava|pytest|eslint|tsc|make)$/;
const loadsFile = /^--(require|import|loader|config|rcfile|opts|setup\w*|preload|env-file|project)$/;
const passedOver = /^(-.*|[A-Z_]\w*=.*|run|env|exec|cross-env|npx|time|timeout|\d+s?|nyc|c8|if|then|else|do|!)$/;

/** Follows `commands` through package.json scripts, shell scripts and Makefiles. `folders` may hold workspaces. */
export async function reachOf(options: {
  clone: Clone;
  tree: string;
  commands: readonly string[];
  folders?: Iterable<string>;
}): Promise<Reach> {
  const { clone, tree } = options;
  const files = await clone.entries(tree);
  const reach: Reach = { scripts: new Set(), executed: new Set(), named: new Set(), words: new Set() };
  const packages = [...(options.folders ?? [])].filter((folder) => files.has(`${folder}/package.json`));
  // A map visits what is added while it is walked, and each key once.
  const queue = new Map(options.commands.map((text) => [`. ${text}`, { text, folder: "." }]));
  const follow = (text: string, folder: string) => queue.set(`${folder} ${text}`, { text, folder });

  async function followScripts(words: readonly string[], from: string) {
    for (const folder of new Set([from, ...packages])) {
      const { scripts = {} } = (await readPackage(clone, tree, `${folder}/package.json`)) ?? {};
      for (const [name, text] of Object.entries(scripts)) {
        if (text.includes("no test specified") || !words.some((word) => callsScript(word, name))) continue;
        reach.scripts.add(name);
        follow(text, folder);
      }
    }
  }

  async function followFiles(words: readonly string[], folder: string) {
    const takesShortFlags = words.some((word) => testRunner.test(word));
    let place: "program" | "script" | "argument" = "program";
    for (const [index, word] of words.entries()) {
      const flag = words[index - 1] ?? "";
      const isLoaded =
        loadsFile.test(flag) || (takesShortFlags && /^-[rcfp]$/.test(flag) && words[0] + flag !== "node-c");
      const endings = isLoaded || place === "script" ? ["", ".js", ".cjs", ".mjs", ".ts"] : [""];
      const path = endings.map((ending) => posix.join(folder, word + ending)).find((name) => files.has(name));
      const isProgram = path && (files.get(path)?.mode === "100755" || /\.(sh|py|[cm]?js)$/.test(path));
      if (path) reach.named.add(path);
      if (path && (isLoaded || place === "script" || (place === "program" && isProgram))) {
        reach.executed.add(path);
        if (/(^|\/)[^./]+$|\.(sh|bash)$/.test(path)) follow((await clone.readFile(tree, path)) ?? "", folder);
      }
      if (word === "--check" || word === "-c") place = "argument";
      else if (passedOver.test(word) || isLoaded) continue;
      else place = interpreter.test(posix.basename(word)) && (word !== "." || index === 0) ? "script" : "argument";
    }
  }

  for (const command of queue.values()) {
    let { folder } = command;
    for (const words of simpleCommands(command.text)) {
      for (const word of words) reach.words.add(posix.basename(word));
      const target = tidyPath(posix.join(folder, words.at(-1) ?? "."));
      if (words[0] === "cd" && isFolder(target)) folder = target;
      if (words.some((word) => scriptRunner.test(word))) await followScripts(words, folder);
      const makefile = words.includes("make") ? await clone.readFile(tree, `${folder}/Makefile`) : undefined;
      if (makefile) for (const recipe of recipesFor(makefile, words)) follow(recipe, folder);
      await followFiles(words, folder);
    }
  }
  return reach;

  function isFolder(path: string): boolean {
    return path === "." || files.keys().some((file) => file.startsWith(`${path}/`));
  }
}

/** `test` calls `pretest` and `posttest` too, and `test:*` calls `test:unit`. */
function callsScript(word: string, script: string): boolean {
  const name = word.replace(/^npm:/, "").replace(/^(t|tst)$/, "test");
  if (/^[\w:-]+\*+$/.test(name)) return script.startsWith(name.replaceAll("*", ""));
  return [name, `pre${name}`, `post${name}`].includes(script);
}

function simpleCommands(text: string): string[][] {
  const commands: string[][] = [[]];
  const tokens = text.replace(/\\\r?\n/g, " ").matchAll(/#.*|[;&|()\n]|(?:'[^'\n]*'|"[^"\n]*"|[^\s;&|()'"]+)+/g);
  for (const [token] of tokens) {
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
