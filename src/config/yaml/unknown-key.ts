import { keysOf, nameOf, type Path, type Shape, shapeAt } from "./shape.ts";

/** Says that `key` does not belong at `parent`, and what was probably meant. */
export function unknownKey(root: Shape, parent: Path, key: string): string {
  const keys = keysOf(shapeAt(root, parent)) ?? [];
  const start = `${nameOf([...parent, key])} is not a key.`;
  if (keys.some((known) => key.startsWith(`${known}:`))) return `${start} Put a space after the colon.`;
  const near = nearest(key, keys);
  const meant = near === undefined ? placesOf(key, root, []) : [nameOf([...parent, near])];
  if (meant.length === 0) return `${start} The keys here are ${keys.join(", ")}.`;
  return `${start} Did you mean ${meant.join(" or ")}?`;
}

/** Where else the key is right, as it is after a slip of indentation. */
function placesOf(key: string, shape: Shape, path: Path): string[] {
  return (keysOf(shape) ?? []).flatMap((known) =>
    known === key ? [nameOf([...path, known])] : placesOf(key, shapeAt(shape, [known]), [...path, known]).slice(0, 1),
  );
}

function nearest(typed: string, keys: readonly string[]): string | undefined {
  const word = typed.toLowerCase().slice(0, 60);
  const [best] = keys.map((key) => ({ key, edits: distance(word, key) })).sort((a, b) => a.edits - b.edits);
  if (best && best.edits <= Math.max(2, word.length / 3) && best.edits < word.length) return best.key;
  return keys.find((key) => key.startsWith(`${word}_`) || word.startsWith(`${key}_`));
}

/** Levenshtein distance. */
function distance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (const letter of from) {
    let left = Number.POSITIVE_INFINITY;
    above = above.map((up, index, row) => {
      const diagonal = row[index - 1] ?? Number.POSITIVE_INFINITY;
      left = Math.min(up + 1, left + 1, diagonal + (letter === to[index - 1] ? 0 : 1));
      return left;
    });
  }
  return above.at(-1) ?? 0;
}
