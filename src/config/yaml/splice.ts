import { isAlias, isMap, isScalar, Lexer, type ParsedNode, stringify, type ToStringOptions, type YAMLMap } from "yaml";
import { parseYaml } from "./syntax.ts";

const STYLE = {
  defaultStringType: "QUOTE_DOUBLE",
  defaultKeyType: "PLAIN",
  doubleQuotedAsJSON: true,
  lineWidth: 0,
} as const;

/**
 * Sets one value in valid YAML by changing only its own characters. Printing the parsed document again would
 * keep comments too, but would redo the user's indentation, alignment and spelling of numbers.
 */
export function spliceValue(text: string, path: readonly string[], value: unknown): string {
  if (text.startsWith("\uFEFF")) return `\uFEFF${spliceValue(text.slice(1), path, value)}`;
  const newline = text.match(/\r\n?|\n/)?.[0] ?? "\n";
  const replace = (from: number, to: number, written: string) =>
    text.slice(0, from) + written.replaceAll("\n", newline) + text.slice(to);
  const indentAt = (offset: number) => " ".repeat(offset - (text.slice(0, offset).lastIndexOf(newline.slice(-1)) + 1));

  function addLines(after: number, indent: string, keys: readonly string[]): string {
    const lines = print(nest(keys, value), STYLE).replace(/^(?=.)/gm, indent);
    if (after === 0) return replace(0, 0, lines);
    const lineEnd = text.indexOf(newline.slice(-1), after - 1) + 1;
    return lineEnd > 0 ? replace(lineEnd, lineEnd, lines) : replace(text.length, text.length, `\n${lines}`);
  }

  function setIn(map: YAMLMap.Parsed, keys: readonly string[]): string {
    const [key, ...rest] = keys;
    const pair = map.items.find((item) => isScalar(item.key) && item.key.source === key);
    const [start, end] = map.range;
    if (!pair && !map.flow) return addLines(end, indentAt(start), keys);
    if (!pair)
      return replace(start + 1, start + 1, inline(nest(keys, value)).slice(1, -1) + (map.items[0] ? ", " : ""));
    const old = pair.value;
    if (isMap(old) && rest.length > 0) return setIn(old, rest);

    const written = inline(nest(rest, value));
    if (!old) return replace(pair.key.range[1], pair.key.range[1], `: ${written}`);
    if (isAlias(old) && rest.length > 0)
      return replace(old.range[0], old.range[1], `{<<: *${old.source}, ${written.slice(1)}`);
    const from = text.indexOf(":", pair.key.range[1]) + 1;
    if (isEmpty(old) && rest.length > 0 && !map.flow) return addLines(from, `${indentAt(start)}  `, rest);
    const replaced = text.slice(from, old.range[1]).trimEnd();
    const comments = [...new Lexer().lex(replaced)].filter((token) => token.startsWith("#"));
    return replace(from, from + replaced.length, ` ${written}${comments.map((comment) => ` ${comment}`).join("\n")}`);
  }

  const { contents } = parseYaml(text).document;
  return isMap(contents) ? setIn(contents, path) : addLines(text.length, "", path);
}

function isEmpty(node: ParsedNode): boolean {
  return node.range[0] === node.range[1];
}

function nest(keys: readonly string[], value: unknown): unknown {
  return keys.reduceRight((inner, key) => ({ [key]: inner }), value);
}

function inline(value: unknown): string {
  return print(value, { ...STYLE, collectionStyle: "flow", flowCollectionPadding: false }).trimEnd();
}

/** A bare no-break space would be read back as a space. */
function print(value: unknown, style: ToStringOptions): string {
  return stringify(value, style).replaceAll("\u00A0", "\\_");
}
