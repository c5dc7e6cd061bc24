import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { runProgram } from "../sandbox/spawn.ts";
import { checkoutModes, namesIn, remove, statOf } from "./disk.ts";
import { openIndex } from "./index-file.ts";
import type { ObjectStore } from "./objects.ts";

/**
 * A large checkout is kept when its work stops, so that the next worktree writes only the files that differ. A spare
 * is trusted no more than a worktree that an agent has used: opening one compares every file and removes every stray.
 * So half a spare, left by a crash, is only slower.
 */

const MOST_SPARES = 4;
/** That of about 500 files. Fewer are as quickly written anew. */
const SMALLEST_INDEX_BYTES = 40_000;

interface Checkout {
  dir: string;
  index: string;
}

const spareRoot = (stateDir: string) => join(stateDir, "spares");
const spareNames = (root: string) => (statOf(root) ? readdirSync(root) : []);
const partsOf = (spare: string): Checkout => ({ dir: join(spare, "files"), index: join(spare, "index") });

/** Moves the checkout's tracked files away, if they are worth keeping. */
export async function keepSpare(store: Omit<ObjectStore, "repository">, checkout: Checkout): Promise<void> {
  const { dir, index } = checkout;
  const root = spareRoot(store.stateDir);
  const hasRoom = () => spareNames(root).length < MOST_SPARES;
  if ((statOf(index)?.size ?? 0) < SMALLEST_INDEX_BYTES || !statOf(dir)?.isDirectory() || !hasRoom()) return;
  await remove(join(dir, ".git"));
  await openIndex(store, { dir, file: index }).removeUntracked();
  // Git compares whole seconds, so it misses permissions and hard links that changed in the second of the checkout.
  const unusualMode = checkoutModes(statSync(dirname(index)).mode).flatMap((mode) => ["!", "-perm", mode.toString(8)]);
  const args = [".", "-type", "f", "(", "-links", "+1", "-o", ...unusualMode, ")", "-delete"];
  const { exitCode } = await runProgram({ file: "find", args, cwd: dir, env: { PATH: store.env.PATH } });
  if (exitCode !== 0 || !hasRoom()) return;
  const spare = join(root, randomUUID());
  mkdirSync(spare, { recursive: true });
  move(checkout, partsOf(spare));
}

/** Moves a spare, if there is one, to a place that has no checkout. The folders above that place must exist. */
export function takeSpare(stateDir: string, place: Checkout): void {
  const root = spareRoot(stateDir);
  if (statOf(place.dir)) return;
  const spare = spareNames(root)
    .map((name) => join(root, name))
    .find((folder) => statOf(partsOf(folder).dir));
  if (!spare) return;
  move(partsOf(spare), place);
  rmSync(spare, { recursive: true });
}

/** With no `await` between choosing and moving, two jobs cannot take the same spare. */
function move(from: Checkout, to: Checkout): void {
  renameSync(from.dir, to.dir);
  if (statOf(from.index)) renameSync(from.index, to.index);
}

/** Removes the spares that were last used before `time`, and those that a crash left without files. */
export async function pruneSpares(stateDir: string, time: number): Promise<void> {
  const root = spareRoot(stateDir);
  for (const name of await namesIn(root)) {
    const spare = join(root, name);
    if ((statOf(spare)?.mtimeMs ?? 0) >= time && statOf(partsOf(spare).dir)) continue;
    // Under another name, no job takes the files while they are being removed.
    if (statOf(partsOf(spare).dir)) renameSync(partsOf(spare).dir, join(spare, "expired"));
    await remove(spare);
  }
}
