import { clip } from "./markdown.ts";

export const CONVENTION_FILES = ["AGENTS.md", "CLAUDE.md"];
export const MAX_CONVENTIONS = 64_000;

/** Many repositories have both files, one of them a link or a pointer to the other, so equal texts are given once. */
export function joinConventions(texts: readonly (string | undefined)[]): string {
  const distinct = new Set(texts.map((text = "") => text.trim().replaceAll("\r\n", "\n")));
  const own = [...distinct].filter((text) => text !== "" && !CONVENTION_FILES.includes(text.replace(/^@/, "")));
  return clip(own.join("\n\n"), MAX_CONVENTIONS);
}
