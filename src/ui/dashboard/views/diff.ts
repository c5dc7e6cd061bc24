import { changeOf, type Hunk } from "../../../review/diff.ts";
import { parseDiff } from "../../../review/parse-diff.ts";
import { loadWork, requireWork } from "../../../store/work.ts";
import { diffOfWork } from "../../work-diff.ts";
import type { Lookout } from "../lookout.ts";

/** A page stays quick with this much. `tightship show --diff` has the rest. */
const MAX_LINES = 3_000;
const MAX_LINE_LENGTH = 1_000;
const LINE_TYPES = { "+": "add", "-": "del", " ": "normal" };

export type Diff = Awaited<ReturnType<typeof viewDiff>>;

export async function viewDiff(lookout: Lookout, id: string) {
  const work = lookout.read((store) => loadWork(store, requireWork(store, id).id));
  const files = [];
  let room = MAX_LINES;
  // Each is parsed alone, since two todos' changes to one file are no series of patches.
  for (const patch of (await diffOfWork(work, lookout)).split(/^(?=diff --git )/m)) {
    if (room <= 0) return { files, cut: true };
    for (const file of parseDiff(patch)) {
      const lines = file.hunks.flatMap(linesOfHunk);
      const { path, added, deleted } = changeOf(file);
      files.push({ path, added, deleted, lines: lines.slice(0, room) });
      room -= Math.max(lines.length, 1);
    }
  }
  return { files, cut: room < 0 };
}

function linesOfHunk({ oldStart, newStart, heading, lines }: Hunk) {
  return [
    { type: "hunk", number: null, text: `@@ -${oldStart} +${newStart} @@ ${heading}` },
    ...lines.map(({ sign, text, line, oldLine }) => ({
      type: LINE_TYPES[sign],
      number: line ?? oldLine ?? null,
      text: sign + (text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}…` : text),
    })),
  ];
}
