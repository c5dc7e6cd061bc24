/** A value on one line, as codex's `-c` takes it. Undefined fields are left out. */
export function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  // JSON's escapes are TOML's, but it leaves DEL as it is.
  if (typeof value !== "object" || value === null) return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  const fields = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${fields.map(([key, item]) => `${inlineToml(key)}=${inlineToml(item)}`).join(",")}}`;
}
