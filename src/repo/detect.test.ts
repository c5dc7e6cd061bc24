import { expect, test } from "vitest";
import { cloneOf } from "../../test/support/clone.ts";
import type { Files } from "../../test/support/git.ts";
import { detectCommands } from "./detect.ts";

const tested = { scripts: { test: "tape test/*.js" } };
const withDependencies = { ...tested, devDependencies: { tape: "5" } };
const manifest = (fields: object) => ({ "package.json": JSON.stringify(fields) });
const npm = "npm install --no-audit --no-fund";
const python = 'PATH="$PWD/.venv/bin:$PATH" python3 -m';
const venv = "python3 -m venv .venv && .venv/bin/pip install";
const pytest = { "tests/test_a.py": "def test_a(): pass\n" };

async function detect(files: Files, subfolder = "") {
  const { setup, gates } = await detectCommands({ ...(await cloneOf(files)), subfolder });
  return [setup, gates.map(({ command }) => command)];
}

test.each<[string, Files, string[], string[]]>([
  ["nothing", { "README.md": "" }, [], []],
  ["npm", manifest(withDependencies), [npm], ["npm test"]],
  ["nothing to install", manifest({ ...tested, dependencies: {} }), [], ["npm test"]],
  ["npm's placeholder", manifest({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }), [], []],
  ["dependencies without tests", manifest({ dependencies: { a: "1" }, scripts: null }), [npm], []],
  ["a BOM and CRLF", { "package.json": `\uFEFF${JSON.stringify(withDependencies)}\r\n` }, [npm], ["npm test"]],
  ["invalid JSON", { "package.json": '{"scripts": {"test": "tape",}}' }, [], ["npm test"]],
  ["JSON that is no object", { "package.json": "null" }, [], []],
  [
    "pnpm",
    { ...manifest(withDependencies), "pnpm-lock.yaml": "" },
    ["pnpm install --no-frozen-lockfile"],
    ["pnpm test"],
  ],
  ["bun", { ...manifest(withDependencies), "bun.lock": "" }, ["bun install"], ["bun run test"]],
  [
    "packageManager",
    { ...manifest({ ...tested, packageManager: "yarn@4" }), "package-lock.json": "" },
    [],
    ["yarn test"],
  ],
  ["Python without tests", { "pyproject.toml": "[project]\ndependencies = []\n" }, [], []],
  ["uv", { ...pytest, "pyproject.toml": "", "uv.lock": "" }, ["uv sync --all-extras"], [`${python} pytest`]],
  [
    "pip with extras",
    { ...pytest, "pyproject.toml": '\uFEFF[project.optional-dependencies]\r\ndocs = []\r\ntest = ["x"]\r\n' },
    [`${venv} -e '.[test]' pytest`],
    [`${python} pytest`],
  ],
  [
    "requirements",
    { ...pytest, "requirements.txt": "x" },
    [`${venv} -r requirements.txt pytest`],
    [`${python} pytest`],
  ],
  [
    "unittest",
    { "pyproject.toml": "", "tests/test_a.py": "class A(unittest.TestCase): pass" },
    [],
    [`${python} unittest discover -s ./tests`],
  ],
  ["Cargo", { "Cargo.toml": '[package]\n[dependencies]\nserde = "1"\n' }, ["cargo fetch"], ["cargo test"]],
  ["Cargo without dependencies", { "Cargo.toml": "[package]\n[dependencies]\n\n[lib]\n" }, [], ["cargo test"]],
  ["Go", { "go.mod": "module a\n", Makefile: "test:\n\tgo test\n" }, [], ["go test ./..."]],
  ["a Makefile", { Makefile: ".PHONY: test\ntest := 1\nlint check: all\r\n\ttrue\n" }, [], ["make check"]],
  [
    "a Makefile beside dependencies",
    { ...manifest({ dependencies: { a: "1" } }), Makefile: "test:\n" },
    [npm],
    ["make test"],
  ],
  ["two tested languages", { ...manifest(tested), "go.mod": "" }, [], ["npm test", "go test ./..."]],
  [
    "a manifest that is only for tools",
    { ...manifest({ dependencies: { a: "1" } }), "go.mod": "" },
    [],
    ["go test ./..."],
  ],
])("%s", async (_, files, setup, gates) => {
  expect(await detect(files)).toEqual([setup, gates]);
});

test("tries the user's folder, and those above it, when the root has no gate", async () => {
  const files = { "-l'app/package.json": JSON.stringify(withDependencies), "-l'app/src/a.js": "" };
  const cd = "cd './-l'\\''app' &&";
  expect(await detect(files, "-l'app/src")).toEqual([[`${cd} ${npm}`], [`${cd} npm test`]]);
  expect(await detect({ ...files, "go.mod": "" }, "-l'app")).toEqual([[], ["go test ./..."]]);
});
