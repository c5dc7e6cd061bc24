import { constants } from "node:fs";
import { lstat, mkdir, unlink, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import { stubIds } from "../../../context/compaction-stubs.ts";
import { isBinary, readRegular, readTextFile, resolveInside } from "./paths.ts";
import { replaceOnce, rewrite } from "./text-file.ts";
import { defineTool, worktreeOf } from "./tool.ts";

export const edit = defineTool({
  description: "Replace `old`, which must occur exactly once in the file, with `new`.",
  input: z.object({ path: z.string(), old: z.string(), new: z.string() }),
  mayChange: "always",
  async run(input, context) {
    const { file } = await resolveInside(worktreeOf(context).dir, input.path);
    const bytes = await readTextFile(file, input.path);
    refuseStubs(input.old + input.new, bytes);
    await overwrite(file, replaceOnce(bytes, input.old, input.new));
    return "Edited.";
  },
});

export const write = defineTool({
  description: "Create or replace a file.",
  input: z.object({ path: z.string(), content: z.string() }),
  mayChange: "always",
  async run({ path, content }, context) {
    const { file } = await resolveInside(worktreeOf(context).dir, path);
    const bytes = await readRegular(file, path);
    refuseStubs(content, bytes);
    await mkdir(dirname(file), { recursive: true });
    await overwrite(file, bytes && !isBinary(bytes) ? rewrite(bytes, content) : Buffer.from(content));
    return "Written.";
  },
});

export const remove = defineTool({
  description: "Delete a file.",
  input: z.object({ path: z.string() }),
  mayChange: "always",
  async run({ path }, context) {
    const { file } = await resolveInside(worktreeOf(context).dir, path, { followLast: false });
    const stats = await lstat(file).catch(() => undefined);
    if (!stats) throw new Error(`${path} does not exist.`);
    if (stats.isDirectory()) throw new Error(`${path} is a folder. Delete its files.`);
    await unlink(file);
    return "Deleted.";
  },
});

/** In place, which keeps the file's mode. */
function overwrite(file: string, bytes: Buffer): Promise<void> {
  const { O_WRONLY, O_CREAT, O_TRUNC, O_NOFOLLOW, O_NONBLOCK } = constants;
  return writeFile(file, bytes, { flag: O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK });
}

/** A model may copy a stub from its history, or make one up in that image. A file may also just be about stubs. */
function refuseStubs(text: string, existing: Buffer | undefined): void {
  const allowed = stubIds(existing?.toString() ?? "");
  const id = stubIds(text).find((found) => !allowed.includes(found));
  if (id)
    throw new Error(`Nothing was changed: [masked: recall ${id}] is a stub, not text. Read the file, or recall it.`);
}
