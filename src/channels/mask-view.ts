/**
 * A copy of plain data with the secrets in its strings masked. It comes before Markdown is escaped, since a backslash
 * inside a token would hide it from the scanner and not from the reader.
 */
export async function maskView<View>(view: View): Promise<View> {
  const { findSecrets, maskSecrets } = await import("../review/secrets.ts");
  const texts = new Set<string>();
  const json = JSON.stringify(view, (_key, value) => {
    if (typeof value === "string") texts.add(value);
    return value;
  });
  if ((await findSecrets([...texts].join("\n"))).length === 0) return view;
  const masked = new Map<unknown, string>();
  for (const text of texts) masked.set(text, await maskSecrets(text));
  return JSON.parse(json, (_key, value) => masked.get(value) ?? value);
}
