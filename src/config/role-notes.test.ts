import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../../test/support/git.ts";
import { workspaceAt } from "../../test/support/workspace-files.ts";
import { readRoleJournal } from "./role-journal.ts";
import { readCommitPolicy, readRoleNotes } from "./role-notes.ts";

const notesOf = (text) => readRoleNotes(workspaceAt(tempDir(), { "qa/AGENTS.md": text }).workspace, "qa");

test("comments, a BOM and CRLF do not reach the prompt", () => {
  expect(notesOf("\uFEFF<!-- a `b`\r\nc -->\r\nOne.<!-- d -->\r\nTwo.\r\n")).toBe("One.\nTwo.");
});

test.each(["Keep `<!-- marker -->` lines.", "```html\n<!-- example -->\n```", "Unclosed <!-- and the rest"])(
  "%j is kept whole",
  (text) => expect(notesOf(text)).toBe(text),
);

test("a missing file is no notes", () => {
  const { workspace } = workspaceAt(tempDir(), { planner: "a file" });
  expect([readRoleNotes(workspace, "planner"), readRoleNotes(workspace, "qa")]).toEqual(["", ""]);
});

test("notes past the limit are refused, not cut", () => {
  expect(() => notesOf("x".repeat(70_000))).toThrow("over the limit of 64 KiB");
});

test("a link is followed to Markdown, but not to a secret", () => {
  const { workspace } = workspaceAt(tempDir(), { ".env": "KEY=1", "qa/shared.md": "Shared." });
  symlinkSync("shared.md", join(workspace.root, "qa/AGENTS.md"));
  symlinkSync(".env", join(workspace.root, "COMMIT_POLICY.md"));
  expect(readRoleNotes(workspace, "qa")).toBe("Shared.");
  expect(() => readCommitPolicy(workspace)).toThrow("may be secret");
});

test("a journal is read as notes are, and refused if it is not UTF-8", () => {
  const journalOf = (text) => readRoleJournal(workspaceAt(tempDir(), { "qa/journal.md": text }).workspace, "qa");
  expect(journalOf("\uFEFFOne.\rTwo.\r\n")).toBe("One.\nTwo.");
  expect(() => journalOf(Buffer.from("\uFEFFOne.", "utf16le"))).toThrow("save it as UTF-8");
});
