/** Joins the parts that have something to say. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts
    .map((part) => (part ? part.trim() : ""))
    .filter(Boolean)
    .join("\n\n");
}

export function section(title: string, ...parts: (string | false | undefined)[]): string {
  const body = paragraphs(...parts);
  return body && `## ${title}\n${body}`;
}

export function bullets(lines: readonly string[]): string {
  return lines.map((line) => `- ${line.replaceAll("\n", "\n  ")}`).join("\n");
}

export function numbered(lines: readonly string[]): string {
  return lines.map((line, index) => `${index + 1}. ${line.replaceAll("\n", "\n   ")}`).join("\n");
}

/** A code block that nothing in `text` can close. */
export function fenced(text: string, language = ""): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** Keeps the start and the longer end, where a run's verdict usually stands. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const head = Math.floor(limit / 3);
  const clipped = `${text.slice(0, head)}\n[… ${text.length - limit} characters omitted …]\n${text.slice(head - limit)}`;
  return clipped.toWellFormed();
}
