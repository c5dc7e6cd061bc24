import parseDiff from "parse-diff";
import { loadWork, requireWork } from "../../../store/work.ts";
import { diffOfWork } from "../../work-diff.ts";
import type { Lookout } from "../lookout.ts";

/** A page stays quick with this much. `tightship show --diff` has the rest. */
const MAX_LINES = 3_000;
const MAX_LINE_LENGTH = 1_000;

export type Diff = Awaited<ReturnType<typeof viewDiff>>;

export async function viewDiff(lookout: Lookout, id: string) {
  const work = lookout.read((store) => loadWork(store, requireWork(store, id).id));
  const lines = (await diffOfWork(work, lookout)).split("\n", MAX_LINES + 1);
  const shown = lines
    .slice(0, MAX_LINES)
    .map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line));
  const files = parseDiff(shown.join("\n").replaceAll("\r", "")).map((file) => ({
    path: (file.deleted ? file.from : file.to) ?? "",
    added: file.additions,
    deleted: file.deletions,
    lines: file.chunks.flatMap((chunk) => [
      { type: "hunk", number: null, text: chunk.content },
      ...chunk.changes.map((change) => ({
        type: change.type,
        number: change.type === "normal" ? change.ln2 : change.ln,
        text: change.content,
      })),
    ]),
  }));
  return { files, cut: lines.length > MAX_LINES };
}
