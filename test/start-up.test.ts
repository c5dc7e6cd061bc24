import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchEnv, startCli } from "./support/cli.ts";
import { tempDir, writeFiles } from "./support/git.ts";

const HOOKS = {
  "register.mjs": `import { registerHooks } from "node:module";
    registerHooks({ load: (url, context, next) => (console.error(url), next(url, context)) });`,
};

test.each(["status", "list", "backlog list", "metrics", "sprint status"])(
  "%s loads no library but commander",
  async (command) => {
    const cwd = tempDir();
    writeFiles(cwd, HOOKS);
    const env = { ...scratchEnv(), NODE_OPTIONS: `--import=${join(cwd, "register.mjs")}` };
    const { code, stderr } = await startCli(command.split(" "), { cwd, env }).done;
    expect(code).toBe(0);
    const loaded = new Set([...stderr.matchAll(/node_modules\/([^/]+)\//g)].map(([, name]) => name));
    expect([...loaded]).toEqual(["commander"]);
  },
);

test("an older Node gets one line that names the version needed", async () => {
  const pretend = 'Object.defineProperty(process.versions, "node", { value: "24.1.0" })';
  const env = { ...scratchEnv(), NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(pretend)}` };
  const result = await startCli(["status"], { cwd: tempDir(), env }).done;
  expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(/^Tightship needs Node 26 or later.*\n$/) });
});
