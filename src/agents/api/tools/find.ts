import { z } from "zod";
import { listSnapshot, searchSnapshot } from "../../../repo/search.ts";
import { resolveInside } from "./paths.ts";
import { defineTool, readableOf, type ToolContext } from "./tool.ts";

const MOST_LISTED = 200;
const MOST_LINE_LENGTH = 300;
const MOST_FOUND_BYTES = 1024 * 1024;
const MOST_SECONDS = 30;

export const list = defineTool({
  description: "List the files that git does not ignore.",
  input: z.object({ path: z.string().optional() }),
  async run({ path }, context) {
    const scope = await scopeOf(path, context);
    const files = await listSnapshot(scope);
    if (files.length === 0) throw new Error(`${path ?? "."} holds no files, or only ignored ones.`);
    if (files.length <= MOST_LISTED) return files.join("\n");

    const counts = new Map<string, number>();
    for (const file of files) {
      const top = file.slice(0, file.indexOf("/", scope.under.length + 1) + 1) || file;
      counts.set(top, (counts.get(top) ?? 0) + 1);
    }
    return Array.from(counts, ([top, count]) => (top.endsWith("/") ? `${top} (${count} files)` : top)).join("\n");
  },
});

export const search = defineTool({
  description: "Find lines that match a Perl regex, in those files.",
  input: z.object({ pattern: z.string().min(1), path: z.string().optional() }),
  async run({ pattern, path }, context) {
    const scope = await scopeOf(path, context);
    const { lines, complete } = await searchSnapshot({ ...scope, pattern, maxBytes: MOST_FOUND_BYTES });
    const shown = lines.map((line) => (line.length > MOST_LINE_LENGTH ? `${line.slice(0, MOST_LINE_LENGTH)}…` : line));
    if (!complete) shown.push("[There are more. Narrow the pattern or the path.]");
    return shown.join("\n") || "No matches.";
  },
});

async function scopeOf(path: string | undefined, context: ToolContext) {
  const worktree = await readableOf(context);
  const { config, signal } = context.step.host;
  const { name } = await resolveInside(worktree.dir, path ?? ".");
  return { worktree, under: name, signal, timeoutMs: Math.min(MOST_SECONDS, config.limits.command_seconds) * 1000 };
}
