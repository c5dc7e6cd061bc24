import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cloneOf } from "../../test/support/clone.ts";
import { commitFiles, git, tempDir } from "../../test/support/git.ts";
import { openClone } from "./clone.ts";
import { ensureStandIn, gatherObjects, packFolder, readPack, writePack } from "./cluster-packs.ts";

test.each(["sha1", "sha256"])(
  "the first transfer brings everything, and later ones only what changed (%s)",
  async (format) => {
    const repository = tempDir();
    git(repository, "init", `--object-format=${format}`);
    commitFiles(repository, { "large.bin": randomBytes(1 << 20), "a.txt": "one\n" });
    const { clone, base, env, treeWith } = await cloneOf(repository);
    const stateDir = tempDir();
    await ensureStandIn({ dir: join(stateDir, "checkout"), sample: base, env });
    const far = await openClone({ repository: join(stateDir, "checkout"), stateDir, env });
    async function send(wants: string[], haves: string[]) {
      const file = await writePack(clone, { wants, haves, folder: await packFolder(clone) });
      const { size } = statSync(file);
      await readPack(far, file);
      return size;
    }

    expect(await send([base], [])).toBeGreaterThan(1 << 20);
    const snapshot = await treeWith({ "a.txt": "two\n" });
    const neverSeen = "f".repeat(base.length);
    expect(await send([snapshot], [base, neverSeen])).toBeLessThan(1_000);
    expect(await far.readFile(snapshot, "a.txt")).toBe("two\n");
    await far.fetch(base, "R1");
    expect(git(far.dir, "fsck", "--connectivity-only", "--no-dangling", snapshot)).toBe("");
  },
);

test("a commit that only the user's repository has is brought, and an id that names nothing is left out", async () => {
  const { clone, repository, tree } = await cloneOf({ "a.txt": "one\n" });
  const newer = commitFiles(repository, { "a.txt": "two\n" });
  expect(await gatherObjects(clone, "R1", [tree, "f".repeat(40), newer])).toEqual([tree, newer]);
  expect(git(clone.dir, "show", `${newer}:a.txt`)).toBe("two");
});
