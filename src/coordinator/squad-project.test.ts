import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../test/support/git.ts";
import { configSchema } from "../config/schema.ts";
import { prepareSquad, readProjectSettings } from "./squad-project.ts";

const PROFILES = `profiles:
  shop-team:
    agents:
      - type: PM
        config: {focus: "a first release", progress_tracking: yes}
      - type: engineer
        config:
          languages: [go]
          file_operations: [read, write, create]
          style: terse
      - type: engineer
    token_optimization: {max_context_tokens: 6000, aggressive_compression: true}
    progress_display: {show_detailed_metrics: true}
    workflow: {rounds: 4, reflection_frequency: 3, quality_gates: [code_review]}
`;
const KEYS = { OPENAI_API_KEY: "openai-key", ANTHROPIC_API_KEY: "anthropic-key", GITHUB_TOKEN: "github-token" };

function prepare(files, { env = {}, config = {}, project = tempDir(), ...wish } = {}) {
  writeFiles(project, { "prompt.txt": "Build it.", ...files });
  const settings = { config: configSchema.parse(config), env: { ...KEYS, ...env } };
  return prepareSquad({ project, ...wish, options: { sandbox: false, ...wish.options } }, settings);
}
const autogen = (text, wish) => prepare({ "autogen_config.yaml": text }, wish);
const keyed = (model, variable, wish) => autogen(`llm_config:\n  model: ${model}\n  api_key: \${${variable}}\n`, wish);

test("the built-in profiles have their agents and rounds", async () => {
  const teams = await Promise.all(
    [undefined, "Full-Stack", "research-team"].map((profile) => prepare({}, { profile })),
  );
  expect(teams.map(({ notes }) => notes[0])).toEqual([
    "Profile mvp-team: pm, engineer, architect, for up to 3 rounds.",
    "Profile full-stack: pm, engineer, architect, qa, for up to 5 rounds.",
    "Profile research-team: pm, engineer, for up to 3 rounds.",
  ]);
});

test("a project's only profile is used, over autogen_config.yaml, and a quality gate brings its judge", async () => {
  const { squad, notes } = await prepare({
    "squad_profiles.yaml": `\uFEFF${PROFILES.replaceAll("\n", "\r\n")}`,
    "autogen_config.yaml": `token_optimization: {max_context_tokens: 9000, summary_enabled: false}
progress_display: {refresh_rate: 2, show_detailed_metrics: false}
logging: {level: WARNING, autogen_logs: true}
sandbox: {enabled: false}`,
  });
  expect(squad.profile.members.map(({ name, every }) => `${name}/${every}`)).toEqual([
    "pm/1",
    "engineer/1",
    "engineer 2/1",
    "architect/0",
  ]);
  expect(squad).toMatchObject({ rounds: 4, profile: { reflectEvery: 3 } });
  expect(squad.tuning).toMatchObject({
    memory: { briefTokens: 6000, talkTokens: 1000, summarize: false },
    display: { refresh_rate: 2, show_detailed_metrics: true, log_level: "warning" },
  });
  expect(notes.filter((note) => note.includes("no effect"))).toEqual([
    "squad_profiles.yaml:10: profiles.shop-team.agents.config.style has no effect in Tightship.",
    "autogen_config.yaml:3: logging.autogen_logs has no effect in Tightship.",
    "autogen_config.yaml:4: sandbox has no effect in Tightship.",
  ]);
});

test.for([
  [
    "type: PM",
    "type: wizard",
    /:4: .*type must be one of pm, engineer, architect, qa, or have a persona \(found "wizard"\)/,
  ],
  ["rounds: 4", "rounds: 0", /rounds must be a whole number, at least 1/],
  ["quality_gates:", "quality_gate:", /Did you mean .*quality_gates/],
  ["[code_review]", "[vibes]", /must be one of code_review/],
  [/ {6}- type: engineer[\s\S]*type: engineer\n/, "", /No agent of the profile "shop-team" may change a file/],
])("a profile with %s as %s is refused", async ([from, to, message]) => {
  await expect(prepare({ "squad_profiles.yaml": PROFILES.replace(from, to) })).rejects.toThrow(message);
});

test("a prompt that is blank, not UTF-8 or a link to elsewhere is refused", async () => {
  await expect(prepare({ "prompt.txt": "\uFEFF \r\n" })).rejects.toThrow("is empty");
  await expect(prepare({ "prompt.txt": Buffer.from("Build it.", "utf16le") })).rejects.toThrow("save it as UTF-8");
  const [project, elsewhere] = [tempDir(), tempDir()];
  symlinkSync(join(elsewhere, "secret.txt"), join(project, "prompt.txt"));
  await expect(prepare({}, { project })).rejects.toThrow("may be secret");
});

test("a bare model goes to its provider's API, and --model wins over it", async () => {
  expect((await keyed("claude-sonnet-4-6", "ANTHROPIC_API_KEY")).squad.options.model).toBe(
    "anthropic/claude-sonnet-4-6",
  );
  const { squad } = await keyed("gpt-4o", "OPENAI_UNSET_KEY", { options: { model: "anthropic/claude-sonnet-4-6" } });
  expect(squad.options).toEqual({ sandbox: false, model: "anthropic/claude-sonnet-4-6" });
  expect((await autogen("llm_config:\n  api_key: $OPENAI_API_KEY")).squad.family).toBe("openai");
});

test("the file cannot send a variable to a provider that it is not for", async () => {
  const env = { AZURE_OPENAI_API_KEY: "azure-key", MY_KEY: KEYS.OPENAI_API_KEY };
  for (const variable of ["GITHUB_TOKEN", "ANTHROPIC_API_KEY", "AZURE_OPENAI_API_KEY"]) {
    await expect(keyed("gpt-4o", variable, { env })).rejects.toThrow(`would send ${variable} to openai`);
  }
  await expect(keyed("openrouter/x", "OPENAI_API_KEY")).rejects.toThrow("would send OPENAI_API_KEY to openrouter");
  await expect(keyed("gpt-4o", "OPENAI_OTHER_KEY")).rejects.toThrow("OPENAI_OTHER_KEY, which is not set");
  expect((await keyed("gpt-4o", "MY_KEY", { env })).squad.options.model).toBe("openai/gpt-4o");
});

test("a literal key or an address is refused with the fix, and is not repeated", async () => {
  const { message } = await autogen("llm_config:\n  api_key: sk-hunter2\n  base_url: http://127.0.0.1/hunter2").catch(
    (error) => error,
  );
  expect(message).toMatch(
    /:2: llm_config.api_key must name a variable.*\n.*:3: llm_config.base_url is refused.*OPENAI_BASE_URL/,
  );
  expect(message).not.toContain("hunter2");
});

test("a temperature that the model cannot take is reported", async () => {
  const { notes } = await autogen("llm_config: {model: claude-opus-5-5, temperature: 0}");
  expect(notes).toContain("anthropic/claude-opus-5-5 takes no temperature, so none is sent.");
});

test("in a cluster the key is the workers' own, so the coordinator needs none and cannot name another", async () => {
  const config = { cluster: { port: 7433 } };
  const env = { OPENAI_API_KEY: undefined, OPENAI_TEAM_KEY: "team-key" };
  const project = tempDir();
  writeFiles(project, { "autogen_config.yaml": "llm_config: {model: gpt-4o, api_key: $OPENAI_API_KEY}" });
  const { options } = readProjectSettings({ project, options: {} }, { config: configSchema.parse(config), env });
  expect(options.model).toBe("openai/gpt-4o");
  await expect(keyed("gpt-4o", "OPENAI_TEAM_KEY", { config, env })).rejects.toThrow("use their own OPENAI_API_KEY");
});

test.for(["squad_profiles.yaml", "autogen_config.yaml"])("%s that is not UTF-8 is refused as such", async (name) => {
  for (const bytes of [Buffer.from("a: b\n", "utf16le"), Buffer.from("# café\n", "latin1")])
    await expect(prepare({ [name]: bytes })).rejects.toThrow("save it as UTF-8");
});
