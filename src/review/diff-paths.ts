const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const QUOTED = /^"((?:[^"\\]|\\.)*)"/;

export const NO_FILE = "/dev/null";

/** A path as a header has it: in C's quotes with octal bytes, or bare and perhaps followed by a tab and a date. */
export function readPath(written: string): string {
  const quoted = QUOTED.exec(written)?.[1];
  if (quoted === undefined) return written.replace(/\t.*| +\d{4}-\d\d-\d\d \d\d:\d\d.*/, "").trimEnd();
  return quoted.replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal: string | undefined, letter: string) => {
    const bytes = octal?.match(/\d+/g)?.map((digits) => Number.parseInt(digits, 8));
    return bytes ? Buffer.from(bytes).toString() : (ESCAPES[letter] ?? letter);
  });
}

const withoutFolder = (path: string) => path.slice(path.indexOf("/") + 1);

/** The path that both sides name, whether they have git's prefixes, others or none. */
function commonPath(before: string, after: string): string | undefined {
  if (before === after) return after;
  const prefixed = before.includes("/") && after.includes("/") && withoutFolder(before) === withoutFolder(after);
  return prefixed ? withoutFolder(after) : undefined;
}

/** From what follows `diff --git`. Names may hold spaces, so each space is tried as the one between the two. */
export function pathOfGitHeader(names: string): string | undefined {
  for (const { index } of names.slice(0, 8_192).matchAll(/ /g)) {
    const path = commonPath(readPath(names.slice(0, index)), readPath(names.slice(index + 1)));
    if (path) return path;
  }
  return undefined;
}

export function pathOfPair(before: string, after: string): string {
  if (after === NO_FILE) return before.replace(/^a\//, "");
  const prefixed = before === NO_FILE || before.startsWith("a/");
  return (commonPath(before, after) ?? (prefixed ? after.replace(/^b\//, "") : after)).replace(/^\.\//, "");
}
