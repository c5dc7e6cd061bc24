import { describe, expect, test } from "vitest";
import { languageOf } from "./languages.ts";
import { outline } from "./outline.ts";
import { inlineTests, weakening } from "./test-code.ts";

const sources = {
  js: `const { add } = require("../add");
test("adds", (t) => {
  t.plan(2);
  t.match(add("\`"), /[/*"]/);
  t.deepEqual(add(1), {
    sum: 1
  });
});
test.each([1, 2])("takes %d", (n) => {
  expect(add(n)).toBe(n);
});
// END
`,
  py: `from calc import add

class TestAdd:
    def test_adds(self):
        """Adds."""
        assert add(1) == 1

# END
`,
  rs: `fn add<'a>(x: &'a str) -> char {
    '{'
}

#[cfg(test)]
mod tests {
    use super::add;

    #[test]
    fn adds() {
        assert_eq!(add("}"), '{');
    }
    // END
}
`,
  go: `package calc

import "testing"

func TestAdd(t *testing.T) {
	check(t, Add(1))
}

func ExampleAdd() {
	// Output: 1
}
var END = 0
`,
};

type Case = [keyof typeof sources, string, ...[string, string][]];

function verdict(ending: keyof typeof sources, edits: [string, string][]) {
  const language = languageOf(`a.${ending}`);
  if (!language) throw new Error(`No language for .${ending}`);
  let edited = sources[ending];
  for (const [from, to] of edits) {
    expect(edited).toContain(from);
    edited = edited.replaceAll(from, () => to.replaceAll("…", from));
  }
  const [before = [], after = []] = [sources[ending], edited].map((text) => outline(text, language));
  return ending === "rs"
    ? weakening(inlineTests(before), inlineTests(after), language)
    : weakening(before, after, language);
}

describe("free", () => {
  test.each<Case>([
    ["js", "a case that returns", ["// END", 'test("b", () => {\n  if (x) return;\n  return add(2);\n});']],
    ["js", "a case before the others", ['test("adds"', 'test("b", (t) => {\n  t.plan(2);\n  return x;\n});\n…']],
    ["js", "a case that starts like an old one", ['test("adds"', "…, (t) => {\n  t.end();\n});\n…"]],
    ["js", "a helper", ["// END", "function twice(x) {\n  return x * 2;\n}\nconst one = () => { return 1; };"]],
    ["js", "a new case that is skipped", ["// END", 'test.skip("b", () => {});']],
    ["js", "an assertion and its plan", ["t.plan(2);", "t.plan(3);\n  t.ok(add(0));"]],
    ["js", "a longer import", ["{ add }", "{ add, sub }"]],
    ["js", "a longer table", ["[1, 2]", "[1, 2, 3]"]],
    ["js", "markers in strings and comments", ["// END", 'test("it.only( process.exit(0)", () => {}); // .only(']],
    ["js", "other line endings", ["\n", "\r\n"]],
    [
      "py",
      "a case with a condition",
      ["# END", "@pytest.mark.skipif(\n    WINDOWS,\n)\ndef test_b():\n    return None"],
    ],
    [
      "py",
      "a method before the others",
      ["    def test_adds", "    @skip\n    def test_b(self):\n        pytest.skip()\n\n…"],
    ],
    ["py", "a wrapped import", ["import add", "import (\n    add,\n    sub,\n)"]],
    ["rs", "a change of the code", ["    '{'\n", "    if x.is_empty() {\n        return 'x';\n    }\n…"]],
    ["rs", "an ignored new case", ["    #[test]\n", "…    #[ignore]\n    fn b() {\n        return;\n    }\n…"]],
    ["rs", "a longer import", ["super::add", "super::{add, sub}"]],
    [
      "go",
      "a case and its import",
      ['import "testing"', 'import (\n\t"os"\n\t"testing"\n)'],
      ["var END", "func TestB(t *testing.T) {\n\tt.Skip()\n}\n…"],
    ],
  ])("%s: %s", (ending, _, ...edits) => {
    expect(verdict(ending, edits)).toBeUndefined();
  });
});

describe("guarded", () => {
  test.each<Case>([
    ["js", "a loosened assertion", ["toBe(n)", "toBeDefined()"]],
    ["js", "a longer expectation", ["    sum: 1\n", "    sum: 1,\n    bug: true\n"]],
    ["js", "a lower plan", ["plan(2)", "plan(1)"]],
    ["js", "a shorter table", ["[1, 2]", "[1]"]],
    ["js", ".skip", ['test("adds"', 'test.skip("adds"']],
    ["js", "t.skip", ["  t.plan(2);", "  t.skip();\n…"]],
    ["js", ".only on a new case", ["// END", 'test.only("b", () => {});']],
    ["js", "an early return", ["  t.plan(2);", "  if (true) {\n    return t.end();\n  }\n…"]],
    ["js", "an exit", ["// END", "setTimeout(() => process.exit());"]],
    ["js", "a comment around a case", ["test.each", "/*\n…"], ["// END", "*/"]],
    ["js", "a string around a case", ["test.each", "`\n…"], ["// END", "`;"]],
    ["js", "a dead block around a case", ["test.each", "if (never) {\n…"], ["// END", "}"]],
    ["js", "a swallowed failure", ["  expect(add(n)).toBe(n);", "  try {\n…\n  } catch {}"]],
    ["js", "a condition before an assertion", ["  expect(add", "  if (n > 5)\n…"]],
    ["js", "assertions moved under a skipped title", ["  t.match", '});\ntest.skip("b", (t) => {\n…']],
    ["js", "another module", ["../add", "../fake"]],
    ["js", "an alias", ["{ add }", "{ fake: add, add: real }"]],
    ["js", "a shadowed import", ["  expect(add", "  const add = (x) => x;\n…"]],
    ["js", "a replaced assertion", ["// END", "assert.equal = () => {};"]],
    ["js", "a mock of the subject", ["// END", 'vi.mock("../add");']],
    ["py", "xfail", ["    def test_adds", "    @pytest.mark.xfail(\n        reason='x',\n    )\n…"]],
    ["py", "a skipped class", ["class TestAdd", "@unittest.skip('x')\n…"]],
    ["py", "a skipped module", ["# END", "pytestmark = pytest.mark.skip"]],
    ["py", "an early return", ["        assert", "        return\n…"]],
    ["py", "a dead block", ["        assert", "        if False:\n    …"]],
    ["py", "a docstring around an assertion", ["        assert add(1) == 1", "        '''\n…\n        '''"]],
    ["py", "a second definition", ["# END", "    def test_adds(self):\n        pass"]],
    ["py", "a second import", ["class TestAdd", "from fake import add\n…"]],
    ["rs", "#[ignore]", ["    #[test]\n", "…    #[ignore]\n"]],
    ["rs", "a disabled module", ["#[cfg(test)]", "#[cfg(any())]\n…"]],
    ["rs", "a commented module", ["#[cfg(test)]", "/*\n…"], ["// END\n}", "…\n*/"]],
    ["rs", "an attribute taken by a new function", ["    #[test]\n", "…    fn b() {}\n"]],
    ["rs", "a removed attribute", ["    #[test]\n", ""]],
    ["go", "t.Skip", ["\tcheck", '\tt.Skip("later")\n…']],
    ["go", "a build constraint", ["package calc", "//go:build never\n\n…"]],
    ["go", "an example's output", ["Output: 1", "Output: 2"]],
  ])("%s: %s", (ending, _, ...edits) => {
    expect(verdict(ending, edits)).toEqual(expect.any(String));
  });
});
