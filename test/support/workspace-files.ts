import { expect } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { resolveWorkspace } from "../../src/config/workspace.ts";
import { UsageError } from "../../src/errors.ts";
import { isTracked } from "../../src/repo/checkout.ts";
import { type Files, tempDir, writeFiles } from "./git.ts";

/** The options of `loadConfig` and `loadEnv` for a folder, with real git and a scratch home. */
export function workspaceAt(root: string, files: Files = {}) {
  writeFiles(root, files);
  const env = { PATH: process.env.PATH, HOME: tempDir() };
  return { workspace: resolveWorkspace({ cwd: root, root, env }), isTracked: (file: string) => isTracked(file, env) };
}

export function configIn({ main = "", local = "" }: { main?: string | Uint8Array; local?: string }) {
  return loadConfig(workspaceAt(tempDir(), { "team_runtime.yaml": main, "team_runtime.local.yaml": local }));
}

/** The lines of the UsageError that the work must end in, without the folder of each file. */
export async function refusal(work: Promise<unknown>): Promise<string[]> {
  const error = await work.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  return error.message.replace(/^\/[^:]*\//gm, "").split("\n");
}
