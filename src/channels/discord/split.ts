export const FENCE = "```";
const LONGEST_LANGUAGE = 20;
const graphemes = new Intl.Segmenter();

/** Parts of at most `limit` UTF-16 units. A code block that a cut goes through is closed, and opened again. */
export function splitMessage(text: string, limit: number): string[] {
  const parts: string[] = [];
  let rest = text;
  let reopen = "";
  while (reopen.length + rest.length > limit) {
    const end = cutPoint(rest, limit - reopen.length - FENCE.length - 1);
    const part = reopen + rest.slice(0, end);
    reopen = openFence(part);
    parts.push(reopen ? `${part.replace(/\n$/, "")}\n${FENCE}` : part.trimEnd());
    rest = rest.slice(end);
  }
  return [...parts, reopen + rest].filter((part) => part.trim() !== "");
}

/** After a line if one ends in the second half, else after a word, else wherever nothing is cut in two. */
function cutPoint(text: string, room: number): number {
  const head = text.slice(0, room);
  for (const gap of ["\n", " "]) {
    const at = head.lastIndexOf(gap);
    if (at >= room / 2) return at + 1;
  }
  const whole = graphemes.segment(text.slice(0, room + 2)).containing(room)?.index ?? 0;
  const end = whole >= room / 2 ? whole : head.replace(/[\ud800-\udbff]$/, "").length;
  let safe = end;
  while (safe > 0 && "`\\".includes(text.charAt(safe - 1))) safe--;
  // A run that fills the part is cut at a multiple of both a fence's length and an escape's.
  return safe || end - (end % 6);
}

/** The line that opens the code block which `text` ends inside, or nothing. Discord's fences need no line of their own. */
function openFence(text: string): string {
  const pieces = text.split(FENCE);
  if (pieces.length % 2 === 1) return "";
  const [, language = ""] = /^([\w+#-]*)\n/.exec(pieces.at(-1)?.slice(0, LONGEST_LANGUAGE) ?? "") ?? [];
  return `${FENCE}${language}\n`;
}
