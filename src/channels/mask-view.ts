/**
 * A copy of plain data with the secrets in its strings masked. It comes before Markdown is escaped, since a backslash
 * inside a token would hide it from the scanner and not from the reader.
 */
export async function maskView<View>(view: View): Promise<View> {
  const { maskEach } = await import("../review/secrets.ts");
  const texts: string[] = [];
  const json = JSON.stringify(view, (_key, value) =>
    typeof value === "string" ? String(texts.push(value) - 1) : value,
  );
  const masked = await maskEach(texts);
  return JSON.parse(json, (_key, value) => (typeof value === "string" ? masked[Number(value)] : value));
}
