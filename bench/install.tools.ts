import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

const FOLDERS = { clis: "test/agents/clis", sdk: "test/cluster/sdk" };

/** Installs the agent CLIs or Temporal's SDK as their test suites do, unless that has been done. */
export function installOnce(name: keyof typeof FOLDERS): void {
  if (!existsSync(`${FOLDERS[name]}/node_modules`)) execFileSync("npm", ["run", `install:${name}`]);
}
