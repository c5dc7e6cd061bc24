import { expect, it } from "vitest";
import { withLensFiles } from "./lens-files.ts";
import { builtInLenses } from "./lenses.ts";

const read = (text, file = "lenses/SQL.md") => withLensFiles([], [{ file, text }])[0];
const PATHS = ["a.sql", "db/deep/b.sql", "migrations/1.js", "src/a.js"];

it.each([
  'globs: ["*.sql", migrations/]\nclass: heavy',
  "globs: [*.sql, migrations/**]\nclass: Heavy  ",
  "globs: **/*.{sql,ddl}, migrations # the schema\nclass: heavy",
  "\nglobs:\n  - *.sql\n  - ./migrations\nclass: 'heavy'",
])("reads the settings %j", (settings) => {
  const text = `---\n${settings}\n---\nCheck locks.\n`;
  for (const lens of [read(text), read(`\uFEFF\n${text}`.replaceAll("\n", "\r\n"))]) {
    expect([lens.name, lens.class, lens.persona]).toEqual(["sql", "heavy", "# Your lens: sql\n\nCheck locks."]);
    expect(PATHS.filter(lens.sees)).toEqual(PATHS.slice(0, 3));
  }
});

it("shows every file to a lens with no settings, and lets a file replace a built-in persona", () => {
  expect(PATHS.filter(read("Check locks.").sees)).toEqual(PATHS);
  const lenses = withLensFiles(builtInLenses("frugal"), [{ file: "security.md", text: "Our rules." }]);
  expect([lenses.length, lenses[1].persona, lenses[1].sees("README.md")]).toEqual([
    4,
    expect.stringContaining("Our rules"),
    false,
  ]);
});

it.each([
  ["---\nclass: huge\n---\nx", /SQL\.md.*2.*class must be/s],
  ["---\nglob: a\n---\nx", /globs/],
  ["---\nclass: mid\nx", /end them with a line of ---/],
  ["class: mid\nx", /between two lines of ---/],
  ["---\nclass: mid\n---\n", /does not say what to look for/],
])("refuses %j", (text, problem) => expect(() => read(text)).toThrow(problem));

it("refuses the name of a code lens", () => expect(() => read("x", "secrets.md")).toThrow("Rename secrets.md"));
