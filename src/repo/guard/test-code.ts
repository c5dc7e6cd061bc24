import { align, isAnnotation, nest } from "./align.ts";
import type { Language } from "./languages.ts";
import { blocksOf, type Line } from "./outline.ts";

interface Import {
  module: string;
  names: string[];
}

const assertion = /\b(assert\w*|expect|should)\b|\bt\.\w*([eE]qual|same|match)\w*\(/;
const keyword = /^(import|type|const|let|var|await|pub|static|using|require(_relative)?|include)$/;

/** Why the change from `before` to `after` could weaken the tests that were there, if it could. */
export function weakening(before: readonly Line[], after: readonly Line[], language: Language): string | undefined {
  const [old, now] = [splitImports(before, language), splitImports(after, language)];
  const nesting = nest(now.body);
  const kept = align(nest(old.body), nesting);
  if (!kept) return "removes, rewrites or disables existing test code";
  if (!importsOnlyGrow(old.imports, now.imports)) return "changes what existing tests import";

  const imported = new Set(old.imports.flatMap(({ names }) => names.map(boundName)));
  const definedBy = (line: Line) => language.defines?.exec(line.code)?.slice(1).find(Boolean);
  const defined = new Map<Line | undefined, Set<string | undefined>>();
  for (const line of kept) defined.getOrInsert(line.parent, new Set()).add(definedBy(line));

  const addsSkip = (line: Line) => !kept.has(line) && isAnnotation(line) && language.skipsNext?.test(line.code);
  const isSkipped = (line: Line) => nesting.get(line)?.some((child) => child.parent !== line && addsSkip(child));
  if (kept.values().some(isSkipped)) return "skips an existing test";

  const inNewFunction = new Set<Line | undefined>();
  for (const line of now.body.filter((line) => !kept.has(line))) {
    const { code, parent } = line;
    if (language.silences.some((pattern) => pattern.test(code))) return "can silence the other tests";
    if (inNewFunction.has(parent) || isAnnotation(line) || language.opensFunction.test(code)) inNewFunction.add(line);
    if (before.length === 0 || inNewFunction.has(parent)) continue;
    // What follows the start of a function on the same line is inside that function.
    const outside = code.split(/=>|\bfunc(?:tion)?\b|\bfn\b/)[0] ?? "";
    if (language.skips.some((pattern) => pattern.test(outside))) return "skips or cuts short an existing test";
    const name = definedBy(line);
    if (name && (imported.has(name) || defined.get(parent)?.has(name)))
      return `redefines ${name}, which existing tests use`;
    if (extendsExpectation(line, kept, language)) return "changes what an existing test expects";
  }
  return undefined;
}

function extendsExpectation(line: Line, kept: ReadonlySet<Line>, language: Language): boolean {
  let { parent } = line;
  for (let depth = 0; parent && depth < 20 && !language.opensFunction.test(parent.code); depth++) {
    if (kept.has(parent) && assertion.test(parent.code) && !/^(if|with)\b/.test(parent.code)) return true;
    parent = parent.parent;
  }
  return false;
}

/** Each old import is within a new one, and no other import takes over one of its names. */
function importsOnlyGrow(before: readonly Import[], after: readonly Import[]): boolean {
  const names = (imports: readonly Import[]) =>
    imports.flatMap(({ module, names }) => names.map((name) => `${module} ${name}`));
  const [old, now] = [new Set(names(before)), new Set(names(after))];
  const bound = new Set(before.flatMap(({ names }) => names.map(boundName)));
  const takesOver = ({ module, names }: Import) =>
    names.some((name) => !old.has(`${module} ${name}`) && boundName(name) && bound.has(boundName(name)));
  return old.isSubsetOf(now) && !after.some(takesOver);
}

/** `a as b` binds `b`. A path or `*` binds no name that can be told. */
const boundName = (name: string) => /(?:^| )([\w$]+)$/.exec(name)?.[1] ?? "";

/** Imports are compared by what they bring, so that they may grow, be wrapped or be sorted. */
function splitImports(lines: readonly Line[], language: Language): { imports: Import[]; body: Line[] } {
  const blocks = blocksOf(lines, ({ code }) => language.imports.test(code));
  const inImport = new Set(blocks.flat());
  const imports = blocks.map((block) => {
    const text = block.map((line) => line.text).join(" ");
    const source = /(?:\bfrom|\brequire\(|\bimport\()\s*["']?([^"'\s]+)["']?|\buse (\w+)/;
    const words = text.replace(source, "").match(/"[^"]*"|'[^']*'|[\w$*.]+(?: as \w+|: \w+)?/g) ?? [];
    const names = words.filter((word) => !keyword.test(word)).map((word) => word.replaceAll("'", '"'));
    return { module: source.exec(text)?.slice(1).find(Boolean) ?? "", names };
  });
  return { imports, body: lines.filter((line) => !inImport.has(line)) };
}

/** The items of a Rust source file that are there for tests, with their attributes. */
export function inlineTests(lines: readonly Line[]): Line[] {
  const picked = new Set<Line>();
  let item: Line[] = [];
  for (const line of lines) {
    item.push(line);
    if (/^#\[.*\]$/.test(line.code)) continue;
    if (item.some(({ code }) => /^#\[(cfg\((all\()?test\b|(\w+::)?test\b)/.test(code)))
      for (const part of item) picked.add(part);
    item = [];
  }
  return blocksOf(lines, (line) => picked.has(line)).flat();
}
