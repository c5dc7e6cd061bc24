import { stripVTControlCharacters } from "node:util";

/** Text from users, models and commands must not move the cursor, set the title or reorder what is shown. */
export function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replaceAll("\r\n", "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

/** The first `width` characters, on one line. */
export function oneLine(text: string, width: number): string {
  const letters = Array.from(
    plain(text.slice(0, width * 8))
      .replace(/\s+/g, " ")
      .trim(),
  );
  return letters.length > width ? `${letters.slice(0, width - 1).join("")}…` : letters.join("");
}

export function indent(text: string, prefix = "  "): string {
  return plain(text).replace(/^(?=.)/gm, prefix);
}

export function duration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const [large, small, units] =
    seconds < 3600 ? [seconds / 60, seconds % 60, "ms"] : [seconds / 3600, (seconds % 3600) / 60, "hm"];
  return `${Math.floor(large)}${units[0]}${String(Math.floor(small)).padStart(2, "0")}${units[1]}`;
}

export function ago(time: number, now: number): string {
  const minutes = Math.floor((now - time) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 120) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

/** Columns as wide as their widest cell. Those listed in `right` are aligned to the right. */
export function table(rows: readonly (readonly string[])[], right: readonly number[] = []): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  const pad = (cell: string, column: number) =>
    cell[right.includes(column) ? "padStart" : "padEnd"](widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
