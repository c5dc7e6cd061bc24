import { join, relative } from "node:path";
import type { Command } from "commander";
import { readPrompt, realProject } from "../config/squad/files.ts";
import { DEFAULT_FOLDER, ensureWorkspace, resolveWorkspace } from "../config/workspace.ts";
import { type CommandOf, parseCommand } from "../coordinator/commands.ts";
import { loadSettings } from "../coordinator/settings.ts";
import { prepareSquad } from "../coordinator/squad-project.ts";
import { targetIn } from "../coordinator/target.ts";
import { repositoryOf } from "../repo/squad-folder.ts";
import { follow } from "./follow.ts";
import { invocationOf } from "./invocation.ts";

/** The project decides the workspace, and none is made for a squad that could not start. */
export async function runSquad(command: Command, wish: Omit<CommandOf<"squad">, "type">): Promise<void> {
  const given = invocationOf(command);
  const { env } = given;
  const folder = realProject(wish.project);
  const start = { ...wish, type: "squad", project: folder } as const;
  parseCommand(start);
  readPrompt(folder);
  const named = command.optsWithGlobals().workspaceRoot === undefined ? undefined : given.workspace.root;
  const repository = await repositoryOf({ folder, workspace: named, env });
  const root = named ?? (repository ? undefined : join(folder, DEFAULT_FOLDER));
  const workspace = resolveWorkspace({ cwd: folder, root, env });
  if (!workspace.exists) {
    await prepareSquad({ ...start, empty: !repository }, await loadSettings(workspace, env));
    if (repository) await targetIn(repository, relative(repository, folder), env);
    ensureWorkspace(workspace);
  }
  await follow({ ...given, workspace: { ...workspace, exists: true } }, start);
}
