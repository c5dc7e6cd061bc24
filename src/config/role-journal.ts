import { appendFileSync, lstatSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { readText } from "./read-text.ts";
import type { Workspace } from "./workspace.ts";

/** A journal only grows, and is sent with every step of its role, so only its newest lines are. */
const SHOWN_CHARACTERS = 2_000;
const MAX_BYTES = 64 * 1024 * 1024;

const journalFile = (workspace: Workspace, role: string) => join(workspace.root, role, "journal.md");

/** A repository can hold a symlink, and this file is both sent to a model and written to. */
const isPlainFile = (file: string) => lstatSync(file, { throwIfNoEntry: false })?.isFile();

export function readRoleJournal(workspace: Workspace, role: string): string {
  const file = journalFile(workspace, role);
  if (!isPlainFile(file)) return "";
  const text = (readText(file, MAX_BYTES) ?? "").replace(/\r\n?/g, "\n").trim();
  return text.length <= SHOWN_CHARACTERS ? text : text.slice(-SHOWN_CHARACTERS).replace(/^.*\n/, "");
}

/** Keeps the owner's answer where the role will see it again, so that it does not ask twice. */
export function noteAnswer(workspace: Workspace, role: string, question: string, answer: string): void {
  const file = journalFile(workspace, role);
  if (isPlainFile(file) === false) return;
  const brief = (text: string) => text.replace(/\s+/g, " ").slice(0, 400);
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `\n- Asked: ${brief(question)} The owner: ${brief(answer)}\n`);
}
