import { chmod, rename, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { makeFolder, readNote, remove, writeWhole } from "../../repo/disk.ts";
import { inTurn } from "../../repo/in-turn.ts";
import { isInside, tidyPath } from "../../repo/paths.ts";
import type { Link } from "./link.ts";
import type { Claim } from "./remote-host.ts";

/** Makes the stand-in for the user's checkout hold the files of `sandbox.copy`. Only those that changed are sent. */
export function fetchCopies(
  link: Link,
  { lease, copies }: Claim,
  checkout: string,
  signal: AbortSignal,
): Promise<void> {
  const note = `${checkout}.json`;
  const draft = `${checkout}.part`;
  return inTurn(note, async () => {
    const placed = new Map(await readNote<[string, string][]>(note));
    if (placed.size + copies.length === 0) return;
    const wanted = new Set(copies.map(({ path }) => path));
    try {
      for (const path of [...placed.keys()].filter((path) => !wanted.has(path))) {
        await remove(join(checkout, path));
        placed.delete(path);
      }
      for (const { path, stamp, link: target, mode } of copies) {
        if (placed.get(path) === stamp || !isInside(tidyPath(path))) continue;
        await remove(draft);
        if (target === undefined) {
          await link.download("copy", path, draft, { lease, signal });
          await chmod(draft, mode & 0o777);
        } else await symlink(target, draft);
        await makeFolder(checkout, dirname(path));
        await remove(join(checkout, path));
        await rename(draft, join(checkout, path));
        placed.set(path, stamp);
      }
    } finally {
      await writeWhole(note, JSON.stringify([...placed]));
    }
  });
}
