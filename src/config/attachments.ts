import { isUtf8 } from "node:buffer";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../errors.ts";
import type { Workspace } from "./workspace.ts";
import { writeAtomically } from "./write-atomically.ts";

export const MAX_ATTACHMENTS = 10;
export const MAX_ATTACHMENT_BYTES = 8 * 1024 * 1024;
/** About 100,000 tokens, since all of it goes to the planner. */
const MAX_TEXT_BYTES = 400 * 1024;

export interface Attachment {
  name: string;
  /** Absent for a file that is not text. */
  text?: string;
}

/** The folder of one sprint's or request's own files. */
function folderOfWork(workspace: Workspace, id: string): string {
  const kind = { s: "sprints", g: "goals" }[id.charAt(0)] ?? "requests";
  return join(workspace.root, "shared_workspace", kind, id);
}

/** Saves the files with the work. A name is only ever a name, whatever path it holds, and never replaces another's. */
export function saveAttachments(
  workspace: Workspace,
  id: string,
  files: readonly { name: string; base64: string }[],
): void {
  if (files.length === 0) return;
  const folder = join(folderOfWork(workspace, id), "attachments");
  const contents = files.map(({ name, base64 }) => ({ name, bytes: Buffer.from(base64, "base64") }));
  const texts = [
    ...contents.map(({ bytes }) => textOf(bytes)),
    ...readAttachments(workspace, id).map(({ text }) => text),
  ];
  if (Buffer.byteLength(texts.join("")) > MAX_TEXT_BYTES) {
    throw new UsageError(
      `The attachments hold more than ${MAX_TEXT_BYTES / 1024} KiB of text. Commit them to the repository, and name them instead.`,
    );
  }
  mkdirSync(folder, { recursive: true });
  for (const { name, bytes } of contents) {
    const safe =
      Array.from(name.split(/[\\/]/).at(-1) ?? "")
        .slice(-60)
        .join("")
        .replace(/\p{Cc}|^\.+/gu, "_") || "attachment";
    let free = safe;
    for (let copy = 2; existsSync(join(folder, free)); copy++) free = `${copy}-${safe}`;
    writeAtomically(join(folder, free), bytes);
  }
}

export function readAttachments(workspace: Workspace, id: string): Attachment[] {
  const folder = join(folderOfWork(workspace, id), "attachments");
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => ({ name, text: textOf(readFileSync(join(folder, name))) }));
}

export function textOf(bytes: Buffer): string | undefined {
  return isUtf8(bytes) && !bytes.includes(0) ? new TextDecoder().decode(bytes) : undefined;
}

export function copyAttachments(workspace: Workspace, from: string, to: string): void {
  const source = join(folderOfWork(workspace, from), "attachments");
  if (!existsSync(source)) return;
  const folder = join(folderOfWork(workspace, to), "attachments");
  mkdirSync(folder, { recursive: true });
  for (const file of readdirSync(source, { withFileTypes: true }).filter((entry) => entry.isFile())) {
    copyFileSync(join(source, file.name), join(folder, `${from}-${file.name}`));
  }
}
