import { realpathSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../errors.ts";
import type { InternalRole, Role } from "../workflow/vocabulary.ts";
import { readText } from "./read-text.ts";
import type { Workspace } from "./workspace.ts";

export const COMMIT_POLICY_FILE = "COMMIT_POLICY.md";
export const ROLE_NOTES_FILE = "AGENTS.md";

const MAX_BYTES = 64 * 1024;

/** Code comes first, because a comment that stands in code is an example to keep. */
const CODE_OR_COMMENT = /```[\s\S]*?```|`[^`\n]*`|<!--[\s\S]*?(?:(-->)|$)/g;

/** The user's additions to a role's prompt, or "". */
export function readRoleNotes(workspace: Workspace, role: Role | InternalRole): string {
  return readNotes(join(workspace.root, role, ROLE_NOTES_FILE));
}

/** The user's rules for commit messages, or "". */
export function readCommitPolicy(workspace: Workspace): string {
  return readNotes(join(workspace.root, COMMIT_POLICY_FILE));
}

/** A Markdown file inside the workspace, or "". */
export function readWorkspaceNotes(workspace: Workspace, path: string): string {
  const file = join(workspace.root, path);
  return file.startsWith(`${workspace.root}/`) && /\.md$/i.test(file) ? readNotes(file) : "";
}

export function readNotes(file: string): string {
  const text = readText(file, MAX_BYTES);
  if (text === undefined) return "";
  // A repository can hold a symlink, and this text goes to a model.
  if (!/\.md$/i.test(realpathSync(file))) {
    throw new UsageError(`${file} links to a file that is not Markdown and may be secret. Replace the link.`);
  }
  return text
    .replace(/\r\n?/g, "\n")
    .replace(CODE_OR_COMMENT, (match, commentEnd) => (commentEnd ? "" : match))
    .trim();
}
