import { describe, expect, test } from "vitest";
import { cloneOf } from "../../test/support/clone.ts";
import type { Files } from "../../test/support/git.ts";
import { guardedChanges } from "./test-guard.ts";

const scripts = { test: "npm run unit && sh scripts/e2e.sh", unit: "tape -r ./boot test/*.js", start: "node index.js" };
const manifest = (fields: object = {}) => JSON.stringify({ scripts, devDependencies: { tape: "5" }, ...fields });
const tests = "test('a', (t) => {\n  t.equal(a(), 1);\n});\n";
const rust =
  "fn a() -> u8 {\n    1\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() {\n        assert_eq!(a(), 1);\n    }\n}\n";
const pyproject = '[project]\ndependencies = [\n  "a",\n]\n\n[tool.pytest.ini_options]\ntestpaths = ["test"]\n';
const project = {
  "package.json": manifest(),
  "index.js": "",
  "boot.js": "",
  "scripts/e2e.sh": "node scripts/inner.js\n",
  "scripts/inner.js": "",
  "scripts/release.sh": "",
  "test/a.js": tests,
  "test/README.md": "",
  "test/requirements.txt": "",
  "test/fixtures/expected.js": "1\n",
  "test/a.snap": "exports[`a`] = `\n1\n`;\n",
  "src/lib.rs": rust,
  "pyproject.toml": pyproject,
  "tsconfig.json": "{}",
  "spec/openapi.yaml": "",
};

async function guarded(change: Files, commands = ["npm test"], files: Files = project) {
  const { clone, base, treeWith } = await cloneOf(files);
  const gates = commands.map((command) => ({ command, advisory: false }));
  return guardedChanges({ clone, from: base, to: await treeWith(change), gates });
}

const reasons = async (...args: Parameters<typeof guarded>) =>
  Object.fromEntries((await guarded(...args)).map(({ path, reason }) => [path, reason]));

describe("free", () => {
  test("new tests, cases, fixtures, snapshots and dependencies, and code that no gate runs", async () => {
    const change = {
      "package.json": manifest({
        scripts: { ...scripts, start: "x", docs: "y" },
        devDependencies: { tape: "6", b: "file:b" },
      }),
      "index.js": "process.exit(0);",
      "scripts/release.sh": "exit 0",
      "test/a.js": `${tests}test('b', (t) => {\n  return t.pass();\n});\n`,
      "test/b.js": tests,
      "test/README.md": "How to run them",
      "test/requirements.txt": "b",
      "test/fixtures/cli.js": "process.exit(0);",
      "test/a.snap": `${project["test/a.snap"]}\nexports[\`b\`] = \`2\`;\n`,
      "src/lib.rs": rust.replace("    1\n", "    if x {\n        return 2;\n    }\n    1\n"),
      "pyproject.toml": pyproject.replace('"a",', '"a",\n  "pytest-cov",'),
      "tsconfig.json": '{"exclude":[]}',
      "spec/openapi.yaml": "paths: {}",
    };
    expect(await reasons(change)).toEqual({});
  });

  test("a project's first test script", async () => {
    const before = {
      "package.json": JSON.stringify({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }),
    };
    const change = { "package.json": JSON.stringify({ scripts: { test: "node run.js" } }), "run.js": "" };
    expect(await reasons(change, ["npm test"], before)).toEqual({});
  });

  test("files that a gate only reads, and cases in a test that it names", async () => {
    const commands = [
      "node --check index.js",
      "test -f new.txt && grep -c x index.js",
      "eslint . index.js",
      "node test/a.js",
    ];
    const change = { "index.js": "x", "new.txt": "", "test/a.js": tests + tests.replace("'a'", "'b'") };
    expect(await reasons(change, commands)).toEqual({});
  });
});

describe("guarded", () => {
  test("tests, fixtures and snapshots that are removed, rewritten or silenced", async () => {
    const change = {
      "test/a.js": null,
      "test/a.js.off": tests,
      "test/00.js": "process.exit(0);\n",
      "test/fixtures/expected.js": "1\n2\n",
      "test/a.snap": "exports[`a`] = `\n1\n2\n`;\n",
      "src/lib.rs": rust.replace("a(), 1", "a(), 2"),
    };
    expect(await reasons(change)).toEqual({
      "test/a.js": "deletes a test file",
      "test/00.js": "can silence the other tests",
      "test/fixtures/expected.js": "changes a fixture or snapshot",
      "test/a.snap": "changes a fixture or snapshot",
      "src/lib.rs": "removes, rewrites or disables existing test code",
    });
  });

  test("whatever a gate runs or loads, at any depth", async () => {
    const paths = ["boot.js", "scripts/e2e.sh", "scripts/inner.js", "tsconfig.json"];
    const added = [".npmrc", "Makefile", "vitest.config.ts", "test/conftest.py", "pytest.py", ".mocharc.json"];
    const change = Object.fromEntries([...paths, ...added].map((path) => [path, "changed"]));
    change["pyproject.toml"] = `${pyproject}addopts = "-k nothing"\n`;
    expect(Object.keys(await reasons(change, ["npm test", "npx tsc"])).sort()).toEqual(Object.keys(change).sort());
  });

  test.each([
    [{ scripts: { ...scripts, test: "true" } }, "changes the test script"],
    [{ scripts: { ...scripts, unit: "tape test/b.js" } }, "changes the unit script"],
    [{ scripts: { ...scripts, preunit: "rm test/a.js" } }, "changes the preunit script"],
    [{ scripts: { ...scripts, postinstall: "patch tape" } }, "changes the postinstall script"],
    [{ jest: { testPathIgnorePatterns: ["a"] } }, "changes the jest configuration"],
    [{ overrides: { tape: "file:fake" } }, "replaces the package tape with another"],
  ])("package.json with %j", async (fields, reason) => {
    expect(await reasons({ "package.json": manifest(fields) })).toEqual({ "package.json": reason });
  });

  test("scripts in a subfolder or workspace, and those that a Makefile's test target reaches", async () => {
    const files = {
      Makefile: "test: prepare\n\tcd web && npm test\nprepare:\n\t@$(PYTHON) gen.py\nrun:\n\tpython3 app.py\n",
      "gen.py": "",
      "app.py": "",
      "web/package.json": JSON.stringify({ scripts: { test: "run-s check:*", "check:a": "node a.js" } }),
      "web/a.js": "",
    };
    const change = {
      "gen.py": "x",
      "app.py": "x",
      "web/a.js": "x",
      "web/package.json": files["web/package.json"].replace("node", "echo"),
    };
    expect(Object.keys(await reasons(change, ["make test"], files))).toEqual([
      "gen.py",
      "web/a.js",
      "web/package.json",
    ]);
  });

  test("hunks show the change, within a bound", async () => {
    const [found] = await guarded({ "test/a.js": `${"// filler\n".repeat(20_000)}last();\n` });
    expect(found?.hunks).toMatch(/- {2}t\.equal\(a\(\), 1\);[\s\S]*left out[\s\S]*\+last\(\);/);
    expect(found?.hunks.length).toBeLessThan(4100);
  });
});
