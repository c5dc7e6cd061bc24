import { appendFileSync, lstatSync, mkdirSync, mkdtempSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, UsageError } from "../errors.ts";
import { ROLES } from "../workflow/vocabulary.ts";
import { COMMIT_POLICY_FILE, ROLE_NOTES_FILE } from "./role-notes.ts";
import { COMMIT_POLICY_TEMPLATE, CONFIG_TEMPLATE, roleNotesTemplate } from "./templates.ts";
import {
  CONFIG_FILE,
  DISCORD_CONFIG_FILE,
  ensureWorkspace,
  IGNORE_ALL,
  LOCAL_CONFIG_FILE,
  MACHINE_DIR,
  type Workspace,
} from "./workspace.ts";
import { writeAtomically } from "./write-atomically.ts";

const MOVED_ASIDE_DIR = ".moved_aside";
const IGNORED = [
  `/${MACHINE_DIR}/`,
  "/.env",
  `/${LOCAL_CONFIG_FILE}`,
  `/${DISCORD_CONFIG_FILE}`,
  `/${MOVED_ASIDE_DIR}/`,
];

/** Absolute paths. */
export interface InitResult {
  created: string[];
  kept: string[];
  /** The user's own .gitignore, if lines were added to it. */
  extended: string[];
  movedAside: { from: string; to: string }[];
}

interface InitOptions {
  workspace: Workspace;
  reset?: boolean;
  refreshPrompts?: boolean;
}

/** Writes the workspace's starting files. Safe to repeat, and deletes nothing. */
export function initWorkspace(options: InitOptions): InitResult {
  const { root } = options.workspace;
  const result: InitResult = { created: [], kept: [], extended: [], movedAside: [] };
  ensureWorkspace(options.workspace);
  try {
    writeGitignore(join(root, ".gitignore"), result);
    writeTemplates(options, result);
  } catch (cause) {
    const moved = result.movedAside.map(({ from, to }) => `\n${from} is now ${to}.`).join("");
    throw new UsageError(
      `Cannot set up ${root}: ${messageOf(cause)}. Fix that and run \`tightship init\` again.${moved}`,
      { cause },
    );
  }
  return result;
}

function writeTemplates({ workspace: { root }, reset, refreshPrompts }: InitOptions, result: InitResult): void {
  const templates = [
    { name: CONFIG_FILE, text: CONFIG_TEMPLATE, replace: reset },
    { name: LOCAL_CONFIG_FILE, text: undefined, replace: reset },
    { name: COMMIT_POLICY_FILE, text: COMMIT_POLICY_TEMPLATE, replace: reset },
    ...ROLES.map((role) => ({
      name: join(role, ROLE_NOTES_FILE),
      text: roleNotesTemplate(role),
      replace: reset || refreshPrompts,
    })),
  ];
  let asideDir: string | undefined;
  for (const { name, text, replace } of templates) {
    const file = join(root, name);
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats) {
      if (!replace || (stats.isFile() && readFileSync(file, "utf8") === text)) {
        result.kept.push(file);
        continue;
      }
      asideDir ??= newAsideDir(root);
      const to = join(asideDir, name);
      mkdirSync(dirname(to), { recursive: true });
      renameSync(file, to);
      result.movedAside.push({ from: file, to });
    }
    if (text === undefined) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
    result.created.push(file);
  }
}

function newAsideDir(root: string): string {
  const parent = join(root, MOVED_ASIDE_DIR);
  mkdirSync(parent, { recursive: true });
  return mkdtempSync(join(parent, `${new Date().toISOString().replace(/:|\.\d+/g, "")}-`));
}

function writeGitignore(file: string, result: InitResult): void {
  const block = (patterns: string[]) => ["# Tightship: what stays on this machine", ...patterns, ""];
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) throw new Error(`${file} is a symlink, which git does not read`);
  const text = stats && readFileSync(file, "utf8");
  if (text === undefined || text === IGNORE_ALL) {
    writeAtomically(file, block(IGNORED).join("\n"));
    result.created.push(file);
    return;
  }
  const unanchored = (pattern: string) => pattern.trim().replace(/^\/|\/$/g, "");
  const present = new Set(text.split("\n").map(unanchored));
  const missing = IGNORED.filter((pattern) => !present.has(unanchored(pattern)));
  if (missing.length > 0) appendFileSync(file, ["", ...block(missing)].join(text.includes("\r\n") ? "\r\n" : "\n"));
  result[missing.length > 0 ? "extended" : "kept"].push(file);
}
