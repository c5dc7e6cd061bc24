import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type YAMLMap } from "yaml";
import { type Problem, refuseProblems } from "../problems.ts";
import { readScalar } from "./scalar.ts";
import { keysOf, nameOf, type Path, type Shape, shapeAt } from "./shape.ts";
import { parseYaml, syntaxMessage } from "./syntax.ts";
import { unknownKey } from "./unknown-key.ts";

/** One YAML file, read but not yet validated. Unknown keys and keys with an empty value are left out of `value`. */
export interface Layer {
  file: string;
  value: unknown;
  /** Where each value stands and, for a scalar, what was typed. Keyed by `placeKey`. */
  places: Map<string, { line: number; typed: string | undefined }>;
  problems: Problem[];
}

export const MAX_YAML_BYTES = 256 * 1024;
const MAX_ALIASES = 100;
const MAX_VALUES = 10_000;
const MAX_DEPTH = 32;

/** The key of a path begins with the key of each path above it. */
export function placeKey(path: Path): string {
  return path.map((key) => `${JSON.stringify(key)}.`).join("");
}

/** Throws at a syntax error or past a limit, since whatever else could be said would be noise. */
export function parseLayer(options: { file: string; text: string; shape: Shape }): Layer {
  const { file, shape } = options;
  const { document, lineAt } = parseYaml(options.text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"));
  const problemAt = (offset: number, message: string) => ({ file, line: lineAt(offset), message });
  const [error] = document.errors;
  if (error) refuseProblems([problemAt(error.pos[0], syntaxMessage(error, options.text))]);

  const layer: Layer = { file, value: undefined, places: new Map(), problems: [] };
  const report = (node: ParsedNode, message: string, unknownKey?: Path) =>
    void layer.problems.push({ ...problemAt(node.range[0], message), unknownKey });
  const stop = (node: ParsedNode, message: string) => refuseProblems([problemAt(node.range[0], message)]);
  let aliases = 0;
  let values = 0;

  function countValues(node: ParsedNode, count: number): void {
    values += count;
    if (values > MAX_VALUES) stop(node, `The file has more than ${MAX_VALUES} values, aliases expanded.`);
  }

  function resolve(node: ParsedNode | null, path: Path): ParsedNode | null | undefined {
    if (!isAlias(node)) return node;
    if (++aliases > MAX_ALIASES) stop(node, `Aliases are expanded more than ${MAX_ALIASES} times.`);
    const target = node.resolve(document) as ParsedNode | undefined;
    return (
      target ?? report(node, `${nameOf(path)} begins with * but names no anchor. If it is text, put it in quotes.`)
    );
  }

  function entriesOf(map: YAMLMap.Parsed, path: Path): Map<string, YAMLMap.Parsed["items"][number]> {
    const own = new Map<string, YAMLMap.Parsed["items"][number]>();
    const inherited = [];
    countValues(map, map.items.length);
    for (const pair of map.items) {
      const key = isScalar(pair.key) ? pair.key.source : undefined;
      if (key === undefined) report(pair.key, `${nameOf(path)} has a key that is not text.`);
      else if (own.has(key)) report(pair.key, `${nameOf([...path, key])} is given twice. Keep one.`);
      else if (key !== "<<") own.set(key, pair);
      else {
        for (const item of isSeq(pair.value) ? pair.value.items : [pair.value]) {
          const base = isAlias(item) && resolve(item, path);
          if (isMap(base)) inherited.unshift(entriesOf(base, path));
          else report(pair.key, `${nameOf(path)} must have an alias of a group of keys after <<.`);
        }
      }
    }
    return new Map([...inherited, own].flatMap((entries) => [...entries]));
  }

  function read(written: ParsedNode | null, expected: Shape, path: Path, at = written): unknown {
    const node = resolve(written, path);
    if (!node || !at) return undefined;
    if (path.length > MAX_DEPTH) stop(node, `Values are nested more than ${MAX_DEPTH} deep.`);
    // YAML takes the ! of `! grep TODO` for a tag, and dropping it would invert the command.
    if (node.tag?.startsWith("!")) return report(node, `${nameOf(path)} begins with !, so put it in quotes.`);
    const isKey = typeof path.at(-1) !== "number";
    if (isScalar(node) && (node.value === null || (isKey && node.value === ""))) return undefined;
    layer.places.set(placeKey(path), { line: lineAt(at.range[0]), typed: isScalar(node) ? node.source : undefined });

    if (isSeq(node)) {
      const items: unknown[] = [];
      countValues(node, node.items.length);
      for (const item of node.items) {
        const value = read(item, expected.items ?? {}, [...path, items.length]);
        if (value !== undefined) items.push(value);
      }
      return items;
    }
    const single = expected.items ?? expected;
    if (isScalar(node)) {
      if (!expected.items || typeof node.value !== "boolean") return readScalar(node, single);
      return report(node, `${nameOf(path)} must be a list, or [] for none.`);
    }
    if (!isMap(node)) return undefined;
    const keys = keysOf(single);
    const parent = expected.items ? [...path, 0] : path;
    const entries = [...entriesOf(node, path)].map(([key, pair]) => [
      key,
      keys && !keys.includes(key)
        ? report(pair.key, unknownKey(shape, parent, key), [...parent, key])
        : read(pair.value, shapeAt(single, [key]), [...parent, key], pair.key),
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  layer.value = read(document.contents, shape, []) ?? {};
  return layer;
}
