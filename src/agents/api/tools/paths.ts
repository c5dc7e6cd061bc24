import { constants } from "node:fs";
import { lstat, open, readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { hasCode } from "../../../errors.ts";

const MOST_FILE_BYTES = 8 * 1024 * 1024;
const MOST_LINKS = 40;

/** The real place of `path`, which need not exist. Throws unless that is inside `root` and outside `.git`. */
export async function resolveInside(
  root: string,
  path: string,
  { followLast = true } = {},
): Promise<{ file: string; name: string }> {
  const top = await realpath(root);
  const given = resolve(top, path);
  const file = followLast ? await follow(given) : join(await follow(dirname(given)), basename(given));
  const name = relative(top, file);
  const parts = name.split(sep);
  if (parts[0] === ".." || isAbsolute(name)) throw new Error(`${path} is outside the repository.`);
  if ([...parts, ...relative(top, given).split(sep)].some((part) => part.toLowerCase() === ".git")) {
    throw new Error(`${path} belongs to git, and tools cannot use it.`);
  }
  return { file, name };
}

/** `realpath`, for a path whose end is missing. A dangling link still decides where a write would land. */
async function follow(path: string, links = 0): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!hasCode(error, "ENOENT") || links > MOST_LINKS) throw error;
  }
  const folder = await follow(dirname(path), links);
  const file = join(folder, basename(path));
  const target = await readlink(file).catch(() => undefined);
  return target === undefined ? file : follow(resolve(folder, target), links + 1);
}

/** The bytes of a regular file, or undefined if there is none. `name` is for messages. */
export async function readRegular(file: string, name: string): Promise<Buffer | undefined> {
  const stats = await lstat(file).catch((error) => (hasCode(error, "ENOENT") ? undefined : Promise.reject(error)));
  if (!stats) return undefined;
  if (stats.isDirectory()) throw new Error(`${name} is a folder.`);
  if (!stats.isFile()) throw new Error(`${name} is not a regular file.`);
  if (stats.size > MOST_FILE_BYTES) throw new Error(`${name} has ${stats.size} bytes, and file tools stop at 8 MiB.`);
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  return handle.readFile().finally(() => handle.close());
}

export async function readTextFile(file: string, name: string): Promise<Buffer> {
  const bytes = await readRegular(file, name);
  if (!bytes) throw new Error(`${name} does not exist.`);
  if (isBinary(bytes)) throw new Error(`${name} is binary, ${bytes.length} bytes.`);
  return bytes;
}

/** By git's rule. */
export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8000).includes(0);
}
