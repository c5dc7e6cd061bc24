import { readAttachments } from "../config/attachments.ts";
import { readRoleJournal } from "../config/role-journal.ts";
import { readCommitPolicy, readRoleNotes, readWorkspaceNotes } from "../config/role-notes.ts";
import { readSkills } from "../config/skills.ts";
import type { Workspace } from "../config/workspace.ts";
import { lensPaths, readLensFile } from "../review/lens-files.ts";
import { INTERNAL_ROLES, type InternalRole, ROLES, type Role } from "../workflow/vocabulary.ts";

/**
 * All that a job reads from the owner's workspace. A job may run on a machine that does not have the workspace, so
 * each of these takes at most one name and gives JSON.
 */
export function ownerFiles(workspace: Workspace, work: string) {
  return {
    roleNotes: async (role: Role | InternalRole) => readRoleNotes(workspace, known(role)),
    roleJournal: async (role: Role | InternalRole) => readRoleJournal(workspace, known(role)),
    skills: async (role: Role | InternalRole) => readSkills(workspace, known(role)),
    notes: async (path: string) => readWorkspaceNotes(workspace, path),
    lenses: async () => lensPaths(workspace.root).map(readLensFile),
    commitPolicy: async () => readCommitPolicy(workspace),
    attachments: async () => readAttachments(workspace, work),
  };
}

/** The name becomes part of a path, and may have come over the network. */
function known(role: Role | InternalRole) {
  if (![...ROLES, ...INTERNAL_ROLES].includes(role)) throw new Error(`There is no role ${role}.`);
  return role;
}

export type OwnerFiles = ReturnType<typeof ownerFiles>;
