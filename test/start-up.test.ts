import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchEnv, startCli } from "./support/cli.ts";
import { tempDir, writeFiles } from "./support/git.ts";

const HOOKS = {
  "hooks.mjs": `import { writeSync } from "node:fs";
    export function load(url, context, next) {
      writeSync(2, url + "\\n");
      return next(url, context);
    }`,
  "register.mjs": 'import { register } from "node:module"; register("./hooks.mjs", import.meta.url);',
};

test.each(["status", "list", "backlog list", "metrics", "sprint status"])(
  "%s loads no library but the two that it needs",
  async (command) => {
    const cwd = tempDir();
    writeFiles(cwd, HOOKS);
    const env = { ...scratchEnv(), NODE_OPTIONS: `--import=${join(cwd, "register.mjs")}` };
    const { code, stderr } = await startCli(command.split(" "), { cwd, env }).done;
    expect(code).toBe(0);
    const loaded = new Set([...stderr.matchAll(/node_modules\/([^/]+)\//g)].map(([, name]) => name));
    expect([...loaded].filter((name) => name !== "bindings" && name !== "file-uri-to-path").sort()).toEqual([
      "better-sqlite3",
      "commander",
    ]);
  },
);
