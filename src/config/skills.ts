import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isScalar } from "yaml";
import { UsageError } from "../errors.ts";
import { readNotes } from "./role-notes.ts";
import type { Workspace } from "./workspace.ts";
import { parseYaml } from "./yaml/syntax.ts";

const LENT_FOLDER = ".tightship-skills";
const SKILL_FILE = "SKILL.md";
/** They are copied for every step of the role. */
const MAX_BYTES = 16 * 1024 * 1024;

export interface Skill {
  name: string;
  text: string;
  files: { path: string; mode: number; base64: string }[];
}

export function readSkills(workspace: Workspace, role: string): Skill[] {
  const folder = join(workspace.root, role, ".agents", "skills");
  if (!existsSync(folder)) return [];
  let bytes = 0;

  /** A link could lead anywhere on the owner's machine, so only a skill's own files are read. */
  function filesAt(path: string): Skill["files"] {
    const source = join(folder, path);
    const stats = lstatSync(source);
    if (stats.isDirectory()) return readdirSync(source).flatMap((name) => filesAt(`${path}/${name}`));
    if (!stats.isFile()) return [];
    bytes += stats.size;
    if (bytes > MAX_BYTES)
      throw new UsageError(`The skills in ${folder} hold more than ${MAX_BYTES >> 20} MiB. Move the large files out.`);
    return [{ path, mode: stats.mode | 0o200, base64: readFileSync(source, "base64") }];
  }

  return readdirSync(folder)
    .filter((name) => existsSync(join(folder, name, SKILL_FILE)))
    .sort()
    .map((name) => ({ name, text: readNotes(join(folder, name, SKILL_FILE)), files: filesAt(name) }));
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
  const [, header = "", body = text] = /^---[ \t]*\n([\s\S]*?)\n---[ \t]*\n?([\s\S]*)$/.exec(text) ?? [];
  const node = parseYaml(header).document.get("description", true);
  if (isScalar(node) && typeof node.value === "string") return node.value;
  // "Use when: ..." without quotes is not YAML, but is how many skills are written.
  return /^description:[ \t]*(\S.*)/m.exec(header)?.[1] ?? (body.trim().split("\n", 1)[0] ?? "").replace(/^#+ /, "");
}
