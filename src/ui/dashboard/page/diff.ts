import { plural } from "../../../plural.ts";
import type { Diff } from "../views/diff.ts";
import { type Child, h } from "./dom.ts";
import { muted, panel } from "./parts.ts";

/** A longer file starts folded. */
const OPEN_LINES = 200;

function fileDiff({ path, added, deleted, lines }: Diff["files"][number]) {
  const rows = lines.map(({ type, number, text }) => h(`div.${type}`, { "data-line": number ?? "" }, text));
  return h(
    "details.file",
    { open: lines.length <= OPEN_LINES },
    h("summary", h("code", path), h("span.plus", ` +${added}`), h("span.minus", ` −${deleted}`)),
    rows.length > 0 ? h("div.diff", { tabindex: 0 }, h("div", rows)) : h("p.muted.inset", "No lines of text changed."),
  );
}

export function diffPanel(id: string, diff: Diff | Error): Child {
  if (diff instanceof Error) return panel("Changes", null, h("p.error.text.inset", diff.message));
  const rest = h("p.muted.inset", "That is its start. For all of it: ", h("code", `tightship show ${id} --diff`));
  return (
    diff.files.length > 0 &&
    panel(
      "Changes",
      muted(diff.cut && "The first ", plural(diff.files.length, "file")),
      diff.files.map(fileDiff),
      diff.cut && rest,
    )
  );
}
