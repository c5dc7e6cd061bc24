type Table = Record<string, unknown>;

const BLANK = /(?:\s|#.*)*/y;
const STRING = /"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'/sy;
const ESCAPE = /\\(?:\s*\n\s*|x(\w{2})|u(\w{4})|U(\w{8})|(.))/g;
const ESCAPED: Record<string, string> = { b: "\b", t: "\t", n: "\n", f: "\f", r: "\r", e: "\x1b" };

/** Reads a TOML document. Dates stay text. It checks the syntax only, since codex judges its own file. */
export function parseToml(text: string): Table {
  let at = 0;
  const root: Table = Object.create(null);

  function take(pattern: RegExp): string | undefined {
    BLANK.lastIndex = at;
    BLANK.test(text);
    at = pattern.lastIndex = BLANK.lastIndex;
    const token = pattern.exec(text)?.[0];
    at += token?.length ?? 0;
    return token;
  }

  function need(pattern: RegExp): string {
    const token = take(pattern);
    if (token === undefined) throw new Error(`Line ${text.slice(0, at).split("\n").length} is not valid TOML.`);
    return token;
  }

  function string(): string | undefined {
    const token = take(STRING);
    if (token === undefined) return undefined;
    const body = /^("""|''')/.test(token) ? token.slice(3, -3).replace(/^\r?\n/, "") : token.slice(1, -1);
    if (token.startsWith("'")) return body;
    return body.replace(ESCAPE, (_, x, u, wide, letter = "") => {
      const code = x ?? u ?? wide;
      return code ? String.fromCodePoint(Number.parseInt(code, 16)) : (ESCAPED[letter] ?? letter);
    });
  }

  /** Follows a dotted key, and returns the table that holds its last part. */
  function place(from: Table): [Table, string] {
    const key = string() ?? need(/[\w-]+/y);
    return take(/\./y) ? place(enter(from, key)) : [from, key];
  }

  function assign(within: Table) {
    const [table, key] = place(within);
    need(/=/y);
    table[key] = value();
  }

  function value(): unknown {
    if (take(/\[/y)) {
      const items = [];
      for (; !take(/]/y); take(/,/y)) items.push(value());
      return items;
    }
    if (take(/{/y)) {
      const table = Object.create(null);
      for (; !take(/}/y); take(/,/y)) assign(table);
      return table;
    }
    return string() ?? scalar(need(/[\w:.+-]+(?: \d\d:[\w:.+-]+)?/y));
  }

  for (let table = root; take(/$/y) === undefined; ) {
    const opening = take(/\[\[?/y);
    if (opening === undefined) {
      assign(table);
      continue;
    }
    const [parent, key] = place(root);
    need(/]]?/y);
    if (opening === "[[") parent[key] = [parent[key] ?? [], Object.create(null)].flat();
    table = enter(parent, key);
  }
  return root;
}

function enter(parent: Table, key: string): Table {
  parent[key] ??= Object.create(null);
  return [parent[key]].flat().at(-1) as Table;
}

function scalar(word: string): unknown {
  if (word === "true" || word === "false") return word === "true";
  const number = Number(word.replaceAll("_", ""));
  return Number.isNaN(number) ? word : number;
}

/** A value on one line, as codex's `-c` takes it. Undefined fields are left out. */
export function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${fields.map(([key, item]) => `${JSON.stringify(key)}=${inlineToml(item)}`).join(",")}}`;
}
