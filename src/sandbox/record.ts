import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "../config/workspace.ts";

const VARIABLE = "TIGHTSHIP_PROCESS";

/** Exists from before a process starts until its whole tree has ended. */
export interface ProcessRecord {
  /** A private folder for the process's pipe and sockets. */
  dir: string;
  /** The variable that the tree inherits, as `NAME=value` and as an environment. */
  marker: string;
  env: Record<string, string>;
  remove(): void;
}

export function createRecord(workspace: Workspace): ProcessRecord {
  const record = recordOf(workspace, randomBytes(12).toString("hex"));
  mkdirSync(record.dir, { recursive: true, mode: 0o700 });
  return record;
}

export function listRecords(workspace: Workspace): ProcessRecord[] {
  const ids = existsSync(recordsDir(workspace)) ? readdirSync(recordsDir(workspace)) : [];
  // A shorter name would be the start of other workspaces' markers.
  return ids.filter((id) => /^[0-9a-f]{24}$/.test(id)).map((id) => recordOf(workspace, id));
}

function recordOf(workspace: Workspace, id: string): ProcessRecord {
  const dir = join(recordsDir(workspace), id);
  const remove = () => rmSync(dir, { recursive: true, force: true });
  return { dir, marker: `${VARIABLE}=${id}`, env: { [VARIABLE]: id }, remove };
}

function recordsDir(workspace: Workspace): string {
  return join(workspace.stateDir, "processes");
}
