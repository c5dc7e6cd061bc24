import { join } from "node:path";
import type { Clone } from "../../repo/clone.ts";
import { extendShallowEdge, packFolder, presentObjects, readPack, writePack } from "../../repo/cluster-packs.ts";
import { readNote, remove, writeWhole } from "../../repo/disk.ts";
import { inTurn } from "../../repo/in-turn.ts";
import { objectIdsIn } from "../object-ids.ts";
import type { Link } from "./link.ts";

/** Anything older is nearly all within something newer. */
const REMEMBERED_OBJECTS = 100;

interface Transfer {
  link: Link;
  lease: string;
  clone: Clone;
}

/** The commits and trees that the clone has whole, newest first. The note goes if the clone does. */
const noteOf = ({ dir }: Clone) => join(dir, "whole.json");
const wholeIn = async (clone: Clone) => (await readNote<string[]>(noteOf(clone))) ?? [];

async function noteWhole(clone: Clone, ids: readonly string[]): Promise<void> {
  const whole = [...new Set([...ids, ...(await wholeIn(clone))])];
  await writeWhole(noteOf(clone), JSON.stringify(whole.slice(0, REMEMBERED_OBJECTS)));
}

async function inPackFolder(clone: Clone, use: (folder: string) => Promise<void>): Promise<void> {
  const folder = await packFolder(clone);
  await use(folder).finally(() => remove(folder));
}

/** Brings a job's commits and trees, less what this worker has of them. */
export function fetchCode(
  { link, lease, clone }: Transfer,
  { objects, shallow, signal }: { objects: readonly string[]; shallow: readonly string[]; signal: AbortSignal },
): Promise<void> {
  return inTurn(noteOf(clone), async () => {
    const haves = await wholeIn(clone);
    if (objects.some((id) => !haves.includes(id))) {
      await inPackFolder(clone, async (folder) => {
        const file = join(folder, "in.pack");
        await link.download("objects/get", haves, file, { lease, signal });
        await extendShallowEdge(clone, shallow);
        await readPack(clone, file);
      });
    }
    await noteWhole(clone, objects);
  });
}

/**
 * Returns a function that sends the coordinator the snapshots which some JSON names. They go first, so that it never
 * stores the id of a tree that it does not have.
 */
export function codeSender({ link, lease, clone }: Transfer, received: readonly string[]) {
  const shared = new Set(received);
  return async (json: unknown): Promise<void> => {
    const wants = await presentObjects(
      clone,
      objectIdsIn(json).filter((id) => !shared.has(id)),
    );
    if (wants.length === 0) return;
    await inPackFolder(clone, async (folder) => {
      const haves = [...new Set([...received, ...[...shared].slice(-1)])];
      const file = await writePack(clone, { wants, haves, folder });
      await link.upload(`objects/put?tip=${wants.at(-1)}`, file, { lease });
    });
    for (const id of wants) shared.add(id);
    await inTurn(noteOf(clone), () => noteWhole(clone, wants));
  };
}
