import { appendFileSync, mkdirSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import type { Env } from "../config/env.ts";
import { PROJECT_FILES } from "../config/squad/files.ts";
import { DEFAULT_FOLDER } from "../config/workspace.ts";
import { UsageError } from "../errors.ts";
import { asUser, findRepository } from "./checkout.ts";
import { createRepository } from "./create.ts";
import { tryGit } from "./git.ts";

const FIRST_MESSAGE = "Add the squad's prompt";

/** What a folder may hold beside the prompt and still count as empty. */
const BYSTANDERS = [PROJECT_FILES.profiles, PROJECT_FILES.autogen, DEFAULT_FOLDER, ".env", ".DS_Store", "Thumbs.db"];

interface Folder {
  folder: string;
  /** The workspace's root, where the owner has named one. */
  workspace: string | undefined;
  env: Env;
}

function bystanders({ folder, workspace }: Folder): string[] {
  return [...BYSTANDERS, ...(workspace ? relative(folder, workspace).split("/", 1) : [])].filter(
    (name) => name !== "" && name !== "..",
  );
}

/** The repository that a squad in this folder works on, or undefined if the squad is to create it there. */
export async function repositoryOf(place: Folder): Promise<string | undefined> {
  const { folder, env } = place;
  const known = [PROJECT_FILES.prompt, ".git", ...bystanders(place)];
  const others = readdirSync(folder).filter((name) => !known.includes(name));
  const repository = await findRepository(folder, env);
  const ask = async (...args: string[]) => (await tryGit(args, asUser(folder, env))).stdout.trim();
  const creating = () => {
    if (place.workspace !== folder) return undefined;
    throw new UsageError(
      `The workspace cannot be ${folder} itself, since its files would stand in the new project. Leave out --workspace-root, or name another folder.`,
    );
  };
  if (repository === folder) {
    // An earlier squad that delivered nothing leaves the folder as empty as it found it.
    const newest = others.length === 0 ? await ask("log", "-1", "--no-show-signature", "--format=%s") : undefined;
    return newest === "" || newest === FIRST_MESSAGE ? creating() : repository;
  }
  if (repository && (await ask("ls-tree", "--name-only", "HEAD", ".")) !== "") return repository;
  if (others.length === 0) return creating();
  const names = `${others.slice(0, 3).join(", ")}${others.length > 3 ? ", …" : ""}`;
  const fix = repository ? `Commit them in ${repository}` : "Run `git init` and commit them";
  throw new UsageError(
    `${folder} holds files that are in no repository (${names}), so it was left alone. ${fix}, or put ${PROJECT_FILES.prompt} in an empty folder.`,
  );
}

/**
 * Only the prompt is committed. The settings are excluded, so that nothing pasted into them enters the history, and so
 * that editing them before a resume leaves the checkout clean.
 */
export async function createSquadRepository(place: Folder): Promise<void> {
  const { folder, env } = place;
  await createRepository({ folder, paths: [PROJECT_FILES.prompt], message: FIRST_MESSAGE, env });
  const info = join(folder, ".git", "info");
  mkdirSync(info, { recursive: true });
  const patterns = bystanders(place).map((name) => `/${name.replace(/[\\*?[]/g, "\\$&")}\n`);
  appendFileSync(join(info, "exclude"), patterns.join(""));
}
