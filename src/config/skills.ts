import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseDocument } from "yaml";
import { readNotes } from "./role-notes.ts";
import type { Workspace } from "./workspace.ts";

const LENT_FOLDER = ".tightship-skills";
const SKILL_FILE = "SKILL.md";

export interface Skill {
  name: string;
  text: string;
  files: { path: string; mode: number; base64: string }[];
}

export function readSkills(workspace: Workspace, role: string): Skill[] {
  const folder = join(workspace.root, role, ".agents", "skills");
  if (!existsSync(folder)) return [];
  return readdirSync(folder)
    .filter((name) => existsSync(join(folder, name, SKILL_FILE)))
    .sort()
    .map((name) => ({ name, text: readNotes(join(folder, name, SKILL_FILE)), files: filesAt(folder, name) }));
}

/** A link could lead anywhere on the owner's machine, so only a skill's own files are read. */
function filesAt(folder: string, path: string): Skill["files"] {
  const source = join(folder, path);
  const stats = lstatSync(source);
  if (stats.isDirectory()) return readdirSync(source).flatMap((name) => filesAt(folder, `${path}/${name}`));
  return stats.isFile() ? [{ path, mode: stats.mode | 0o200, base64: readFileSync(source, "base64") }] : [];
}

/**
 * Agents cannot read the workspace, so a role's skills are copied into its worktree, where git ignores them.
 * Only their descriptions go into the prompt.
 */
export function lendSkills(skills: readonly Skill[], worktree: string) {
  const lent = join(worktree, LENT_FOLDER);
  if (skills.length === 0 || lstatSync(lent, { throwIfNoEntry: false })) return [];
  const put = (path: string, content: string | Buffer, mode?: number) => {
    mkdirSync(dirname(join(lent, path)), { recursive: true });
    writeFileSync(join(lent, path), content, { mode });
  };
  put(".gitignore", "*\n");
  return skills.map(({ name, text, files }) => {
    for (const { path, mode, base64 } of files) put(path, Buffer.from(base64, "base64"), mode);
    put(`${name}/${SKILL_FILE}`, text);
    return {
      path: `${LENT_FOLDER}/${name}/${SKILL_FILE}`,
      description: descriptionOf(text).replace(/\s+/g, " ").slice(0, 300),
    };
  });
}

/** From the front matter, or else the first line. */
function descriptionOf(text: string): string {
  const [, header = "", body = text] = /^---\n([\s\S]*?)\n---\n?([\s\S]*)$/.exec(text) ?? [];
  const description = parseDocument(header).get("description");
  return typeof description === "string" ? description : (body.trim().split("\n", 1)[0] ?? "").replace(/^#+ /, "");
}
