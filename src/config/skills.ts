import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseDocument } from "yaml";
import { readNotes } from "./role-notes.ts";
import type { Workspace } from "./workspace.ts";

const LENT_FOLDER = ".tightship-skills";

/**
 * Agents cannot read the workspace, so a role's skills are copied into its worktree, where git ignores them.
 * Only their descriptions go into the prompt.
 */
export function lendSkills(workspace: Workspace, role: string, worktree: string | undefined) {
  const folder = join(workspace.root, role, ".agents", "skills");
  if (worktree === undefined || !existsSync(folder)) return [];
  const names = readdirSync(folder)
    .filter((name) => existsSync(join(folder, name, "SKILL.md")))
    .sort();
  const lent = join(worktree, LENT_FOLDER);
  if (names.length === 0 || lstatSync(lent, { throwIfNoEntry: false })) return [];
  mkdirSync(lent);
  writeFileSync(join(lent, ".gitignore"), "*\n");
  return names.map((name) => {
    const text = readNotes(join(folder, name, "SKILL.md"));
    // A link could lead anywhere on the owner's machine, so only the skill's own files are lent.
    const filter = (source: string) => !lstatSync(source).isSymbolicLink();
    cpSync(join(folder, name), join(lent, name), { recursive: true, filter });
    mkdirSync(join(lent, name), { recursive: true });
    writeFileSync(join(lent, name, "SKILL.md"), text);
    return {
      path: `${LENT_FOLDER}/${name}/SKILL.md`,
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
