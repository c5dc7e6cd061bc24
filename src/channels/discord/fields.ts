/** Lines of `key: value`, as people type them on phones and paste them from notes. */

const BULLET = /^\s*(?:[-*•–]|\d+[.)])\s+/;
const FIELD = /^\s*[*_`]*([a-z]+(?:[ _-][a-z]+)?)[*_`]*\s*[:：](?:[*_`]+(?=\s|$))?\s*(.*)$/is;

export interface Fields {
  /** A list's items, or the one value of any other key. A key that was given twice has two. */
  values: Map<string, string[]>;
  body: string;
}

/** `keys` says whether each takes one line, bullets, or every line up to the next key. Other lines are the body. */
export function readFields(text: string, keys: Record<string, "line" | "list" | "text" | "json">): Fields {
  const values = new Map<string, string[]>();
  const body: string[] = [];
  let open: { items: string[]; kind: string } | undefined;
  let inCode = false;
  for (const line of text.split("\n")) {
    const [, typed = "", value = ""] = (!inCode && FIELD.exec(line)) || [];
    const key = typed.toLowerCase().replace(/[ -]/, "_");
    if (line.split("```").length % 2 === 0) inCode = !inCode;
    if (Object.hasOwn(keys, key)) {
      open = { items: values.getOrInsert(key, []), kind: keys[key] ?? "line" };
      if (value.trim() || open.kind !== "list") open.items.push(value.trim());
    } else if (!open || !extend(open.items, open.kind, line)) {
      open = undefined;
      body.push(line);
    }
  }
  return { values, body: body.join("\n").trim() };
}

function extend(items: string[], kind: string, line: string): boolean {
  const last = items.at(-1);
  if (kind === "list" && BULLET.test(line)) return items.push(line.replace(BULLET, "").trim()) > 0;
  if (line.trim() === "" && kind === "list") return true;
  const continues =
    kind === "text" ||
    last === "" ||
    (kind === "list" && /^\s/.test(line)) ||
    (kind === "json" && last !== undefined && last.split("{").length > last.split("}").length);
  if (!continues || last === undefined) return false;
  items[items.length - 1] = last === "" ? line.trim() : `${last}\n${kind === "list" ? line.trim() : line}`;
  return true;
}
