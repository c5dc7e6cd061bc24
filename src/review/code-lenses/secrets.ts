import type { Remark } from "../../workflow/review-schemas.ts";
import type { DiffFile, DiffLine } from "../diff.ts";
import { findSecrets, hideSecrets } from "../secrets.ts";

/** Masks every secret in the files, in place, and reports those that the change adds. */
export async function maskDiff(files: readonly DiffFile[]): Promise<{ masked: boolean; remarks: Remark[] }> {
  const rows = files.flatMap(({ path, hunks }) =>
    hunks.flatMap((hunk) => [{ path, hunk, line: undefined }, ...hunk.lines.map((line) => ({ path, hunk, line }))]),
  );
  const textOf = ({ hunk, line }: { hunk: { heading: string }; line?: DiffLine }) => line?.text ?? hunk.heading;
  const text = rows.map(textOf).join("\n");
  const secrets = await findSecrets(text);
  if (secrets.length === 0) return { masked: false, remarks: [] };

  const starts = secrets.map(({ kind, spans }) => ({ kind, at: spans[0]?.[0] ?? 0 })).sort((a, b) => b.at - a.at);
  const hidden = hideSecrets(text, secrets).split("\n");
  const remarks: Remark[] = [];
  let end = 0;
  for (const [index, row] of rows.entries()) {
    const { path, hunk, line } = row;
    end += textOf(row).length + 1;
    const kinds = new Set<string | undefined>();
    while ((starts.at(-1)?.at ?? end) < end) kinds.add(starts.pop()?.kind);
    if (line) line.text = hidden[index] ?? "";
    else hunk.heading = hidden[index] ?? "";
    if (kinds.size === 0 || line?.sign !== "+") continue;
    const message = `This adds a secret (${[...kinds].join(", ")}). Revoke it, since git's history keeps it, and read the new one from the environment.`;
    remarks.push({
      lens: "secrets",
      path,
      line: line.line,
      quote: line.text.trim().slice(0, 200),
      severity: "high",
      message,
    });
  }
  return { masked: true, remarks };
}
