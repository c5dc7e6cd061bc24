import { execFile } from "node:child_process";
import { copyFileSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { scratchEnv } from "./support/cli.ts";
import { tempDir, writeFiles } from "./support/git.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

async function run(cwd, file, args, env = process.env) {
  return (await promisify(execFile)(file, args, { cwd, env, maxBuffer: 1 << 26 })).stdout;
}

async function packed() {
  const dir = tempDir();
  await run(ROOT, "npm", ["pack", "--silent", "--pack-destination", dir]);
  return join(dir, readdirSync(dir)[0]);
}

test.for([
  ["npm pack", packed],
  ["a git URL", () => `git+file://${ROOT}`],
])("installed from %s, the demo and the library example run", { timeout: 1_200_000 }, async ([, source]) => {
  const project = tempDir();
  writeFiles(project, { "package.json": '{"type": "module"}' });
  await run(project, "npm", ["install", "--prefer-offline", "--no-audit", await source()]);

  const installed = join(project, "node_modules", "tightship");
  expect(readdirSync(installed).filter((name) => name !== "node_modules")).toEqual([
    "LICENSE",
    "README.md",
    "dist",
    "docs",
    "examples",
    "package.json",
    "tasks",
  ]);
  expect(existsSync(join(installed, "dist", "index.d.ts"))).toBe(true);
  expect(existsSync(join(project, "node_modules", "@temporalio"))).toBe(false);

  const env = { ...scratchEnv(), TMPDIR: tempDir() };
  const demo = await run(project, join(project, "node_modules", ".bin", "tightship"), ["demo", "--json"], env);
  expect(JSON.parse(demo).status).toBe("completed");
  copyFileSync(join(installed, "examples", "own-agent.js"), join(project, "example.js"));
  expect(await run(project, process.execPath, ["example.js"], env)).toContain("Read the manual.");
});
