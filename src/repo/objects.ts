import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Env } from "../config/env.ts";
import { JobError } from "../workflow/failure.ts";
import { asUser, readConfig } from "./checkout.ts";
import { namesIn, readNote, remove, writeWhole } from "./disk.ts";
import { fetchArgs, type GitOptions, git, gitFailure, tryGit } from "./git.ts";
import { inTurn } from "./in-turn.ts";
import { safeName } from "./paths.ts";

/** The bare repository that holds every tree and commit of the runtime's. */
export interface ObjectStore {
  readonly dir: string;
  readonly repository: string;
  readonly stateDir: string;
  readonly env: Env;
}

/** Outranks every .gitattributes: files hold exactly their blobs' bytes, and no diff can be hidden as binary. */
export const verbatim = "* -text -eol -crlf -ident -filter -working-tree-encoding !diff !merge\n";

export function cloneDir(stateDir: string): string {
  return join(stateDir, "clone.git");
}

export function inStore(store: Omit<ObjectStore, "repository">, options: Partial<GitOptions> = {}): GitOptions {
  return { cwd: store.stateDir, env: store.env, ...options, variables: { GIT_DIR: store.dir, ...options.variables } };
}

export function ensureStore(store: ObjectStore): Promise<void> {
  const { dir, repository, stateDir, env } = store;
  const isWhole = () => ["HEAD", "objects", "refs", "info/attributes"].every((name) => existsSync(join(dir, name)));
  const create = async () => {
    await mkdir(stateDir, { recursive: true, mode: 0o700 });
    const format = (await git(["rev-parse", "--show-object-format"], asUser(repository, env))).trim();
    const draft = await mkdtemp(`${dir}-`);
    const variables = { GIT_DEFAULT_REF_FORMAT: "files" };
    await git(["init", "--bare", "--template=", `--object-format=${format}`], { cwd: draft, env, variables });
    await writeWhole(join(draft, "info/attributes"), verbatim);
    await rename(draft, dir);
  };
  return inTurn(`create ${dir}`, async () => {
    try {
      if (!existsSync(dir)) await create();
      else if (!isWhole()) await remove(dir).then(create);
    } catch (error) {
      // Another process may have got there first.
      if (!isWhole()) throw error;
    }
    // The drafts of a process that lost that race, or was killed.
    const drafts = (await namesIn(stateDir)).filter((name) => name.startsWith(`${basename(dir)}-`));
    await Promise.allSettled(drafts.map((name) => remove(join(stateDir, name))));
  });
}

export function fetchInto(store: ObjectStore, source: string, object: string): Promise<void> {
  return inTurn(`fetch ${store.dir}`, async () => {
    await ensureStore(store);
    // Even a fetch that brings nothing reads every ref on both sides, and both gain some with each piece of work.
    const note = join(store.dir, "last-fetched.json");
    if ((await readNote<string>(note)) === object && (await hasObject(store, object))) return;
    if (!(await copyHistory(store, source, object))) await fetchMissing(store, source, object);
    await writeWhole(note, JSON.stringify(object));
  });
}

/**
 * Fills a store that has no pack yet, by copying what `object` reaches as the source has compressed it. A fetch would
 * unpack and hash the whole history on the way. Fails for a shallow or partial source, where some of that is missing.
 */
async function copyHistory(store: ObjectStore, source: string, object: string): Promise<boolean> {
  const packs = join(store.dir, "objects", "pack");
  if (!isObjectId(object) || (await namesIn(packs)).some((name) => name.endsWith(".idx"))) return false;
  const variables = borrowing(await objectsOf(source, store.env));
  const args = ["pack-objects", "--quiet", "--revs", "--window=0", "--delta-base-offset", join(packs, "pack")];
  const { exitCode } = await tryGit(args, inStore(store, { variables, input: `${object}\n` }));
  // An attempt that was killed or filled the disk leaves its part of the history.
  for (const name of await namesIn(packs)) if (name.startsWith("tmp_")) await remove(join(packs, name));
  return exitCode === 0;
}

async function objectsOf(repository: string, env: Env): Promise<string> {
  const where = ["rev-parse", "--path-format=absolute", "--git-path", "objects"];
  return (await tryGit(where, asUser(repository, env))).stdout.slice(0, -1);
}

/**
 * Makes a commit readable without copying it. Only for a store that is thrown away, since the user's `git gc` may take
 * what it borrows. A partial clone is fetched from all the same, which shows whether it has the commit's files.
 */
export async function borrowCommit(store: ObjectStore, commit: string): Promise<void> {
  const { dir, repository, env } = store;
  if (await isPartial(repository, env)) return fetchMissing(store, repository, commit);
  await writeWhole(join(dir, "objects/info/alternates"), `${JSON.stringify(await objectsOf(repository, env))}\n`);
}

/** A partial clone holds the files of its checkout, but not those of its history. */
async function isPartial(repository: string, env: Env): Promise<boolean> {
  return (await readConfig(repository, env, "^(remote\\..*\\.promisor|extensions\\.partialclone)$")).size > 0;
}

/** The variable that lets git read another repository's objects. The path is quoted, since a colon would end it. */
export function borrowing(objects: string): Env {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) };
}

async function fetchMissing(store: ObjectStore, source: string, object: string): Promise<void> {
  await remove(join(store.dir, "shallow.lock"));
  const partial = await isPartial(source, store.env);
  const args = fetchArgs(source, object, ["--quiet", partial ? "--depth=1" : "--update-shallow"]);
  // One pack arrives whole or not at all, where loose objects would not.
  const { exitCode, stderr } = await tryGit(args, inStore(store, { config: { "fetch.unpackLimit": "1" } }));
  if (exitCode === 0) return;
  if (!partial || !stderr.includes("pack-objects died")) throw gitFailure(args, store.dir, stderr);
  const commit = object.slice(0, 12);
  throw new JobError(
    "setup",
    `${source} is a partial clone that lacks some files of ${commit}, and Tightship contacts no remote. This downloads them and changes no checkout: git diff --shortstat $(git hash-object -t tree /dev/null) ${commit}`,
  );
}

export async function hasObject(store: ObjectStore, object: string): Promise<boolean> {
  return (await tryGit(["cat-file", "-e", "--end-of-options", object], inStore(store))).exitCode === 0;
}

/** Runs `task`. If it failed because the clone was deleted, brings back what the user's repository has and retries. */
export async function needing<T>(store: ObjectStore, objects: readonly string[], task: () => Promise<T>): Promise<T> {
  for (const object of objects) {
    if (!/^\w[^\0:]*$/.test(object)) throw gitFailure(["rev-parse"], store.dir, `"${object}" is not an object id`);
  }
  try {
    return await task();
  } catch {
    await ensureStore(store);
    for (const object of objects) {
      if (await hasObject(store, object)) continue;
      await fetchInto(store, store.repository, object).catch((cause) => {
        const message = `The runtime's clone (${store.dir}) has lost ${object.slice(0, 12)}, and ${store.repository} does not have it.`;
        throw new JobError("setup", `${message} Cancel this work and start it again.`, { cause });
      });
    }
    return task();
  }
}

export function isObjectId(text: string): boolean {
  return /^[0-9a-f]{40,}$/.test(text);
}

export function refOf(work: string, name: string): string {
  return `refs/work/${safeName(work)}/${safeName(name)}`;
}

/** Written as a plain file: `update-ref` would cost a process, and leave a lock behind if it were killed. */
export function writeRef(store: ObjectStore, ref: string, id: string): Promise<void> {
  return writeWhole(join(store.dir, ref), `${id}\n`, store.dir);
}

/** The full id of an object, or of the one that `suffix` peels it to. */
export async function resolve(store: ObjectStore, object: string, suffix: "object" | "tree"): Promise<string> {
  // What the runtime has just written is a file of its own, and takes no process to find.
  const loose = join(store.dir, "objects", object.slice(0, 2), object.slice(2));
  if (suffix === "object" && isObjectId(object) && existsSync(loose)) return object;
  const args = ["rev-parse", "--verify", `${object}^{${suffix}}`];
  return (await needing(store, [object], () => git(args, inStore(store)))).trim();
}
