import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { listOf, text } from "../config/values.ts";
import { loadYaml } from "../config/yaml/load-yaml.ts";
import { UsageError } from "../errors.ts";

const TASK_FILE = "task.yaml";
const MAX_FILES = 5_000;
const MAX_BYTES = 50 << 20;
const SKIPPED = [".git", "node_modules", ".DS_Store"];

const taskSchema = z.strictObject({
  milestone: text.max(2_000),
  requirements: listOf(text.max(2_000)).refine((list) => list.length > 0 && list.length <= 50, "must have 1 to 50"),
  hidden_test: text,
  gates: listOf(text).optional(),
  setup: listOf(text).optional(),
});

export interface TaskFile {
  path: string;
  content: Buffer | string;
  mode?: number;
}

/** One todo of the scripted team: the requirements that it serves, from 1, and the files as it leaves them. */
export interface ScriptedTodo {
  title: string;
  requirements: number[];
  files: TaskFile[];
}

export interface Task extends z.output<typeof taskSchema> {
  name: string;
  repo: TaskFile[];
  hidden: TaskFile[];
  /** Empty where the task can only be run live. */
  solution: ScriptedTodo[];
}

export function shippedTasksFolder(): string {
  return join(dirname(createRequire(import.meta.url).resolve("tightship/package.json")), "tasks");
}

/** `folder` is one task, or holds one in each subfolder. */
export async function loadTasks(folder: string): Promise<Task[]> {
  const isTask = (path: string) => existsSync(join(path, TASK_FILE));
  if (isTask(folder)) return [await loadTask(folder)];
  const inside = isFolder(folder) ? readdirSync(folder).filter((name) => !name.startsWith(".")) : [];
  const folders = inside.sort().flatMap((name) => (isFolder(join(folder, name)) ? join(folder, name) : []));
  const odd = folders.length === 0 ? folder : folders.find((path) => !isTask(path));
  if (odd) throw new UsageError(`${odd} has no ${TASK_FILE}. For the format, see the tasks in ${shippedTasksFolder()}`);
  return Promise.all(folders.map(loadTask));
}

const isFolder = (path: string) => existsSync(`${path}/`);

async function loadTask(folder: string): Promise<Task> {
  const task = await loadYaml({ files: [join(folder, TASK_FILE)], schema: taskSchema });
  const required = (name: string, holds: string) => {
    const files = readFiles(join(folder, name));
    if (files.length === 0) throw new UsageError(`${join(folder, name)} is missing or empty. Put ${holds} there.`);
    return files;
  };
  const files = readFiles(join(folder, "solution"));
  const requirements = task.requirements.map((_, index) => index + 1);
  return {
    ...task,
    name: basename(folder),
    repo: required("repo", "the files that the team starts from"),
    hidden: required("hidden", "the tests that judge the result"),
    solution: files.length > 0 ? [{ title: task.milestone, requirements, files }] : [],
  };
}

function readFiles(root: string): TaskFile[] {
  const files: TaskFile[] = [];
  const queue = isFolder(root) ? readdirSync(root).sort() : [];
  let bytes = 0;
  for (const path of queue) {
    if (SKIPPED.includes(basename(path))) continue;
    const file = join(root, path);
    const stats = lstatSync(file);
    if (stats.isDirectory()) {
      for (const name of readdirSync(file).sort()) queue.push(`${path}/${name}`);
      continue;
    }
    if (!stats.isFile()) throw new UsageError(`${file} is a link or a special file. Put a plain file in its place.`);
    bytes += stats.size;
    if (files.length === MAX_FILES || bytes > MAX_BYTES)
      throw new UsageError(`${root} has more than ${MAX_FILES} files or ${MAX_BYTES >> 20} MiB. Make it smaller.`);
    files.push({ path, content: readFileSync(file), mode: stats.mode | 0o600 });
  }
  return files;
}

export function placeFile(root: string, { path, content, mode }: TaskFile): void {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content, { mode });
}
