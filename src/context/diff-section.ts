import { isLockfile } from "../workflow/risk.ts";
import { bullets, fenced, section } from "./markdown.ts";

/** About 50,000 tokens, which leaves room to work in the smallest window of a current frontier model. */
const MAX_DIFF_CHARACTERS = 200_000;

/** The diff under review. A file that is left out is always named, so that the role can read it. */
export function diffSection(diff: string, characters = MAX_DIFF_CHARACTERS): string {
  const shown: string[] = [];
  const left: string[] = [];
  let room = Math.min(characters, MAX_DIFF_CHARACTERS);
  for (const file of diff.split(/^(?=diff --git )/m)) {
    const path = /^diff --git .* "?b\/(.*?)"?$/m.exec(file)?.[1] ?? "";
    if (isLockfile(path)) left.push(`${path}: a lockfile`);
    else if (file.length > room) left.push(`${path}: too large to show here, so read it`);
    else {
      shown.push(file.replace(/^index [0-9a-f.]+.*\n/m, ""));
      room -= file.length;
    }
  }
  return section("The change", fenced(shown.join(""), "diff"), left.length > 0 && `Also changed:\n${bullets(left)}`);
}
