import { plain } from "./text.ts";

/** Text from users and models, made inert in Markdown: no markup, link, image, HTML or mention comes of it. */
export function inert(text: string): string {
  return plain(text)
    .replace(/[\\`*_~|[\]<>#&]/g, "\\$&")
    .replace(/^([ \t]*)([-+=])/gm, "$1\\$2")
    .replaceAll("@", "@\u200b");
}

/** The same on one line, for a heading, a list item or a table's cell. */
export function inline(text: string): string {
  return inert(text.replace(/\s+/g, " ").trim());
}

export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return rows.length === 0
    ? ""
    : [header, header.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}
