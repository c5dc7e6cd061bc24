import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { tempDir } from "../../test/support/git.ts";
import { configIn, workspaceAt } from "../../test/support/workspace-files.ts";
import { setConfigValues } from "./edit.ts";
import { loadConfig } from "./load.ts";
import { resolveWorkspace } from "./workspace.ts";

const MODEL = ["role_defaults", "qa", "model"];

function edited(text, ...values) {
  const { workspace } = workspaceAt(tempDir(), { "team_runtime.yaml": text });
  setConfigValues({ workspace, values });
  return readFileSync(workspace.configFile, "utf8");
}

test("only the value's own characters change", () => {
  const file = (model) =>
    [
      "\uFEFF# Ours",
      "allowed_guild_ids: [ 123456789012345679 ]",
      "sprint: {id: 1.10, cutoff_time: 21:30}",
      "",
      "role_defaults:",
      "    qa:",
      `        model: ${model}     # cheap`,
    ].join("\r\n");
  expect(edited(file("old"), [MODEL, "new"], [["stance"], undefined])).toBe(file('"new"'));
});

test.each([
  ["# note", '# note\nrole_defaults:\n  qa:\n    model: "m"\n'],
  ["---\n# note\n", '---\n# note\nrole_defaults:\n  qa:\n    model: "m"\n'],
  ["stance: frugal\r\n", 'stance: frugal\r\nrole_defaults:\r\n  qa:\r\n    model: "m"\r\n'],
  ["role_defaults: # note\ncaps:\n", 'role_defaults: # note\n  qa:\n    model: "m"\ncaps:\n'],
  ["role_defaults:\n qa:\n  reasoning:\ncaps:\n", 'role_defaults:\n qa:\n  reasoning:\n  model: "m"\ncaps:\n'],
  ["role_defaults:\n  qa:\n    model: # note\n", 'role_defaults:\n  qa:\n    model: "m" # note\n'],
  ["role_defaults: {}\n", 'role_defaults: {qa: {model: "m"}}\n'],
  ["role_defaults: {qa: {reasoning: low}}", 'role_defaults: {qa: {model: "m", reasoning: low}}'],
  ["role_defaults: {qa}", 'role_defaults: {qa: {model: "m"}}'],
  ["role_defaults: {qa: {model: -invalid}}", 'role_defaults: {qa: {model: "m"}}'],
  [
    "role_defaults:\n  planner: &a {model: x}\n  qa: *a\n",
    'role_defaults:\n  planner: &a {model: x}\n  qa: {<<: *a, model: "m"}\n',
  ],
])("a value is set in %j", (before, after) => {
  expect(edited(before, [MODEL, "m"])).toBe(after);
});

test("a replaced list leaves its comments behind", () => {
  const before = "research_defaults:\n  files: # one\n  - a # two\n  - b\n  cleanup: no\n";
  const after = edited(before, [["research_defaults", "files"], ["c"]]);
  expect(after).toBe('research_defaults:\n  files: ["c"] # one\n # two\n  cleanup: no\n');
});

test("any text comes back as it was set", async () => {
  const unit = fc.constantFrom(..."a 1#:\"'\\{[,*&!|\n\t\r\u00A0é검", "null");
  const layout = fc.constantFrom("", "research_defaults: {app: a}", "research_defaults:\r\n  notebook: |\r\n    a\r\n");
  const property = fc.property(layout, fc.string({ unit, maxLength: 80, size: "max" }), async (text, notebook) => {
    const main = edited(text, [["research_defaults", "notebook"], notebook]);
    expect((await configIn({ main })).research_defaults.notebook).toBe(notebook);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test.each([
  ["# ours\n", ["role_defaults", "qa", "reasoning"], "must be one of none,"],
  ["# ours\n", ["role_defaults", "developr", "model"], "Did you mean role_defaults.developer?"],
  ["role_defaults:\n  qa: &a {model: x}\n  planner: *a\n", MODEL, "would change other values"],
  ["caps: [", MODEL, "not valid YAML"],
])("nothing is written to %j for %j", (text, path, message) => {
  const { workspace } = workspaceAt(tempDir(), { "team_runtime.yaml": text });
  const values = [
    [["stance"], "frugal"],
    [path, "bad"],
  ];
  expect(() => setConfigValues({ workspace, values })).toThrow(message);
  expect(readFileSync(workspace.configFile, "utf8")).toBe(text);
});

test("a missing workspace is created, but not for a refused value", () => {
  const workspace = resolveWorkspace({ cwd: tempDir(), env: { HOME: tempDir() } });
  expect(() => setConfigValues({ workspace, values: [[["stance"], "lavish"]] })).toThrow("Nothing was changed");
  expect(existsSync(workspace.root)).toBe(false);
  setConfigValues({ workspace, values: [[["stance"], "frugal"]] });
  expect(readFileSync(workspace.configFile, "utf8")).toBe('stance: "frugal"\n');
});

test("a key that the local file overrides is set there, so that it takes effect", async () => {
  const options = workspaceAt(tempDir(), { "team_runtime.local.yaml": "role_defaults: {qa: {model: x}}" });
  const { workspace } = options;
  expect(setConfigValues({ workspace, values: [[MODEL, "m"]] })).toEqual([
    join(workspace.root, "team_runtime.local.yaml"),
  ]);
  expect((await loadConfig(options)).role_defaults.qa).toEqual({ model: "m" });
});

test("a linked file stays linked and keeps its permissions", () => {
  const { workspace } = workspaceAt(tempDir(), { "real.yaml": "" });
  const real = join(workspace.root, "real.yaml");
  chmodSync(real, 0o660);
  symlinkSync(real, workspace.configFile);
  setConfigValues({ workspace, values: [[["prompt_cache"], false]] });
  expect(lstatSync(workspace.configFile).isSymbolicLink()).toBe(true);
  expect([readFileSync(real, "utf8"), statSync(real).mode & 0o777]).toEqual(["prompt_cache: false\n", 0o660]);
  expect(readdirSync(workspace.root).sort()).toEqual(["real.yaml", "team_runtime.yaml"]);
});
