import { describe, expect, it } from "vitest";
import { MODEL } from "../../test/support/cli.ts";
import { diffOf, planDiff } from "../../test/support/review.ts";
import { configSchema } from "../config/schema.ts";

const lensesOf = async (after, input) => (await planDiff(diffOf({}, after), input)).plan.calls.map(({ lens }) => lens);

async function found(before, after, input = {}) {
  const { plan } = await planDiff(diffOf(before, after), { repository: Object.keys(before), ...input });
  return plan.memory.open.map(({ severity, path, line, message }) => `${severity} ${path}:${line ?? ""} ${message}`);
}

it("runs only the lenses that have something to look at", async () => {
  expect(await lensesOf({ "a.js": "a\n" })).toEqual(["correctness", "security", "coverage"]);
  expect(await lensesOf({ "ci.yml": "a\n" }, { description: "Tidy" })).toEqual([
    "correctness",
    "security",
    "description",
  ]);
  expect(await lensesOf({ "README.md": "a\n" })).toEqual(["description"]);
  expect(await lensesOf({ "yarn.lock": "a\n" }, { description: "Bump" })).toEqual([]);
  expect(await lensesOf({ "a.js": "a\n" }, { only: ["security", "secrets"] })).toEqual(["security"]);
  expect(await lensesOf({ "gen/a.js": "a\n" }, { review: { ignore: "gen/" } })).toEqual([]);
  await expect(lensesOf({ "a.js": "a\n" }, { review: { skip_lenses: "secrity" } })).rejects.toThrow("names secrity");
});

it("masks a secret that is removed or only near the change, and reports only one that is added", async () => {
  const [old, near, added] = ["a1", "b2", "c3"].map((pair) => `ghp_${pair.repeat(18)}`);
  const { plan, texts } = await planDiff(diffOf({ f: `${near}\n${old}\n` }, { f: `${near}\nx\n${added}\n` }));
  expect(JSON.stringify([plan, texts])).not.toContain("ghp_");
  expect(plan.memory.open).toMatchObject([{ lens: "secrets", line: 3 }]);
});

it("gives no lens a way to read an environment file that the change holds", async () => {
  const lineup = { config: configSchema.parse({}), stance: "balanced", model: MODEL };
  const reads = async (path) =>
    (await planDiff(diffOf({}, { "a.js": "a\n", [path]: "PASSWORD=x\n" }), { lineup, hasTree: true })).plan.calls[0]
      .reads;
  expect([await reads(".env.example"), await reads(".env")]).toEqual([true, false]);
});

it("asks nothing again after a rebase, and moves the findings with their lines", async () => {
  const change = (top) => diffOf({ "a.js": `${top}1\n2\n3\n` }, { "a.js": `${top}1\n2\n3\nbad();\n` });
  const { plan } = await planDiff(change("\n"));
  const open = [{ lens: "security", path: "a.js", quote: "bad();", line: 5, severity: "low", message: "Bad." }];
  const memory = { seen: plan.calls.flatMap(({ marks }) => marks), open, resolved: [] };
  expect((await planDiff(change("\n\n\n"), { memory })).plan).toMatchObject({
    calls: [],
    memory: { open: [{ line: 7 }] },
  });
  expect((await planDiff(change("\n"), { memory, conventions: "New rules" })).plan.calls).toHaveLength(3);
});

describe("the changelog lens", () => {
  it("asks for an entry only where a changelog is kept by hand and product code changes", async () => {
    const kept = { "CHANGELOG.md": "a\n" };
    expect(await found(kept, { "src/a.js": "a\n" })).toEqual([expect.stringMatching(/^low CHANGELOG.md/)]);
    expect(await found(kept, { "a.js": "a\n", "CHANGELOG.md": "b\n" })).toEqual([]);
    expect(await found(kept, { "a.js": "a\n", ".changeset/x.md": "b\n" })).toEqual([]);
    expect(await found(kept, { "a.test.js": "a\n" })).toEqual([]);
    expect(await found({ ...kept, ".releaserc": "" }, { "a.js": "a\n" })).toEqual([]);
    expect(await found({ "other/CHANGELOG.md": "a\n" }, { "src/a.js": "a\n" })).toEqual([]);
  });
});

describe("the dependencies lens", () => {
  const usual = Object.fromEntries([..."abcdefgh"].map((name) => [name, "^1.0.0"]));
  const manifest = (more = {}, top = {}) => ({
    "package.json": JSON.stringify({ version: "1.0.0", ...top, dependencies: { ...usual, ...more } }, null, 2),
  });

  it("reports what is new, unpinned, odd or off the allowlist, though the diff does not show the section", async () => {
    const added = { "@acme/ui": "^2.0.0", "left-pad": "1.3.0", "@acme/any": "*", "@acme/fork": "github:me/fork" };
    expect(await found(manifest(), manifest(added), { review: { allowed_dependencies: "@acme/*" } })).toEqual([
      "low package.json:12 `@acme/ui` is a new dependency.",
      expect.stringMatching(/^high package.json:13 `left-pad` is not on the allowlist/),
      expect.stringMatching(/^medium package.json:14 `@acme\/any` is unpinned/),
      expect.stringMatching(/^medium package.json:15 `@acme\/fork` comes from an odd source/),
    ]);
  });

  it("reports a lockfile that does not follow, and nothing for a release or a script", async () => {
    const locked = { ...manifest(), "package-lock.json": "{}\n" };
    expect(await found(locked, manifest({ h: "^2.0.0" }))).toEqual([
      expect.stringMatching(/^medium package-lock.json/),
    ]);
    expect(await found(locked, { ...manifest({ h: "^2.0.0" }), "package-lock.json": "{ }\n" })).toEqual([]);
    expect(await found(locked, manifest({}, { version: "1.1.0", scripts: { test: "next" } }))).toEqual([]);
  });

  it.each([
    ["requirements.txt", "flask==3.0\n", "requests>=2\n", "`requests` is unpinned"],
    ["requirements-dev.txt", "", "git+https://example.com/me/tool.git@main\n", "odd source"],
    ["pyproject.toml", '[project]\nname = "x"\ndependencies = [\n', '  "httpx>=0.27",\n', "`httpx` is a new"],
    ["Cargo.toml", "[dependencies]\n", 'rand = { git = "https://example.com/rand" }\n', "`rand` comes from an odd"],
    ["go.mod", "module x\n", "require example.com/y v1.2.3\n", "`example.com/y` is a new"],
    ["Gemfile", "", 'gem "rails"\n', "`rails` is unpinned"],
  ])("reads %s", async (path, before, line, message) => {
    expect(await found({ [path]: before }, { [path]: before + line })).toEqual([expect.stringContaining(message)]);
  });
});
