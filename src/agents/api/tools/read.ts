import { z } from "zod";
import { readTextFile, resolveInside } from "./paths.ts";
import { plainText } from "./text-file.ts";
import { defineTool, FILE_PAGE, pageLength, position, readableOf } from "./tool.ts";

export const read = defineTool({
  description: "Read a file, or `limit` lines from line `offset`.",
  input: z.object({ path: z.string(), offset: position, limit: position }),
  page: FILE_PAGE,
  async run({ path, offset, limit }, context) {
    const { dir, bring } = await readableOf(context);
    const { file, name } = await resolveInside(dir, path);
    await bring?.(name);
    const text = plainText((await readTextFile(file, path)).toString());
    if (text === "") return "(empty file)";
    const lines = text.split(/(?<=\n)/);
    const first = offset || 1;
    if (first > lines.length) throw new Error(`${path} has only ${lines.length} lines.`);

    const page = pageLength(context.step, FILE_PAGE);
    let shown = "";
    let last = first - 1;
    for (const line of lines.slice(last, limit ? last + limit : undefined)) {
      if (shown && shown.length + line.length > page) break;
      shown += line;
      last++;
    }
    return last < lines.length
      ? `${shown}[lines ${first}-${last} of ${lines.length}; read on at offset ${last + 1}]`
      : shown;
  },
});
