import { describe, expect, test } from "vitest";
import { tempDir } from "../../test/support/git.ts";
import { configIn, refusal, workspaceAt } from "../../test/support/workspace-files.ts";
import { loadConfig } from "./load.ts";
import { configSchema } from "./schema.ts";

const TEAMS_RUNTIME = `sprint:
  id: "Sprint-07"
  timezone: Asia/Seoul
  cutoff_time: 20:45
  discovery_actions: [check]
allowed_guild_ids: [123456789012345679]
role_defaults:
  orchestrator: {model: "gpt-5.5", reasoning: "medium"}
  planner: {model: gemini-3.1-pro-preview, reasoning: None}
internal_agent_defaults:
  version_controller: {model: "", reasoning: low}
research_defaults: {app: "", files: [], cleanup: false}
telemetry:
  rate_cards:
    "codex_cli/gpt-5.5": {input_per_million_usd: 2.5, output_per_million_usd: 10}
    flat: {per_invocation_usd: 0}
actions:
  check: {command: [make, -j, 2, "{goal}"], domain: "검사", allowed_params: [goal]}
`;

test.each([
  ["as it is", TEAMS_RUNTIME],
  ["with a BOM and CRLF", `\uFEFF${TEAMS_RUNTIME.replaceAll("\n", "\r\n")}`],
  ["with no-break spaces", TEAMS_RUNTIME.replaceAll(" ", "\u00A0")],
])("a teams_runtime file loads %s", async (_, main) => {
  const config = await configIn({ main });
  expect(config).toMatchObject({
    sprint: { id: "Sprint-07", timezone: "Asia/Seoul", cutoff_time: "20:45", interval_minutes: 180 },
    allowed_guild_ids: ["123456789012345679"],
    role_defaults: { orchestrator: { model: "gpt-5.5" }, planner: { reasoning: "none" } },
    actions: { check: { command: ["make", "-j", "2", "{goal}"], lifecycle: "foreground", domain: "검사" } },
  });
  expect(config.internal_agent_defaults).toEqual({ version_controller: { reasoning: "low" } });
  expect(config.telemetry.rate_cards).toEqual({
    "codex_cli/gpt-5.5": { input_per_million_usd: 2.5, output_per_million_usd: 10 },
    flat: { per_invocation_usd: 0 },
  });
});

test("with no file, the sandbox is on, and caps and commands are left for others to decide", async () => {
  const config = await loadConfig(workspaceAt(tempDir()));
  expect(config).toEqual(configSchema.parse({}));
  expect(config.sandbox.enabled).toBe(true);
  expect([config.caps.request, config.gates, config.setup]).toEqual([undefined, undefined, undefined]);
});

test.each(["", "# nothing\n", "---\n", "stance:\ncaps:\n  request: ~\ngates:\nsetup: ''\n"])(
  "%j gives the defaults",
  async (main) => expect(await configIn({ main })).toEqual(configSchema.parse({})),
);

test.each([
  ['caps: {request: $5, day: "7.50", tokens: 1_000}', { caps: { request: 5, day: 7.5, tokens: 1000 } }],
  ["stance: Frugal", { stance: "frugal" }],
  ["ingress: {dm: No, mentions: 'off'}", { ingress: { dm: false, mentions: false } }],
  ["sprint: {id: 1.10, cutoff_time: 9:05}", { sprint: { id: "1.10", cutoff_time: "09:05" } }],
  ["setup: npm ci\ngates: []", { setup: ["npm ci"], gates: [] }],
  ["gates: make", { gates: [{ command: "make", advisory: false }] }],
  ["gates: {command: make, advisory: yes}", { gates: [{ command: "make", advisory: true }] }],
  ["gates:\n- true\n-\n- command: b", { gates: [{ command: "true" }, { command: "b", advisory: false }] }],
  ["providers: {Ollama: {base_url: 'http://localhost:1/v1'}}", { providers: { ollama: {} } }],
  ["models: {mid: 'openrouter/qwen/qwen3:free'}", { models: { mid: "openrouter/qwen/qwen3:free" } }],
  [
    "role_defaults:\n  qa: &a {model: m, reasoning: low}\n  planner: {reasoning: high, <<: *a}\n  designer: *a",
    { role_defaults: { planner: { model: "m", reasoning: "high" }, designer: { reasoning: "low" } } },
  ],
])("%j is read as it was meant", async (main, expected) => {
  expect(await configIn({ main })).toMatchObject(expected);
});

describe("mistakes", () => {
  test("are all listed at once, each with its file, line, key and what is allowed", async () => {
    const main = [
      "stnce: frugal",
      "caps:",
      "  request: -5",
      "sprint:",
      "  parallel: 1.5",
      "  discovery_actions: [lnt]",
      "prompt_context: {max_events: 2}",
      "actions:",
      '  lint: {command: [eslint, "{path}"], lifecycle: daemon}',
    ].join("\n");
    expect(await refusal(configIn({ main }))).toEqual([
      "team_runtime.yaml:1: stnce is not a key. Did you mean stance?",
      'team_runtime.yaml:3: caps.request must be an amount in USD, at least 0 (found "-5").',
      'team_runtime.yaml:5: sprint.parallel must be a whole number, at least 1 (found "1.5").',
      'team_runtime.yaml:6: sprint.discovery_actions must name an action, and actions has lint (found "lnt").',
      "team_runtime.yaml:7: prompt_context must have max_events (2) at least as large as recent_events (8).",
      'team_runtime.yaml:9: actions.lint.lifecycle must be one of foreground, managed (found "daemon").',
      'team_runtime.yaml:9: actions.lint.command has the slot {path}, so allowed_params must list path (found "{path}").',
    ]);
  });

  test.each([
    ["role_defaults: {developr: {model: m}}", "Did you mean role_defaults.developer?"],
    ["limits: {step: 5}", "Did you mean limits.step_seconds?"],
    ["sprint:\ntimezone: UTC", ":2: timezone is not a key. Did you mean sprint.timezone?"],
    ["ingress: {constructor: 1}", "The keys here are dm, mentions."],
    ["ingress: {dm:true}", "Put a space after the colon."],
    ["caps: {day: 1,000}", "caps.000 is not a key"],
    ["caps:\n  day: 1,5", 'caps.day must be an amount in USD, at least 0 (found "1,5")'],
    ["caps: {day: .inf}", "caps.day must be an amount in USD"],
    ["caps: {day: 1e999}", "caps.day must be an amount in USD"],
    ["caps: 5", "caps must be a group"],
    ["limits: {step_seconds: 9999999}", "at most 1209600"],
    ["sprint: {timezone: Mars/Base}", "must be an IANA time zone"],
    ["sprint: {cutoff_time: 25:00}", "24-hour clock"],
    ["allowed_guild_ids: [1.2e17]", "must be a Discord id"],
    ["models: {mid: --yolo}", "models.mid must be a model id"],
    ["sandbox: {hosts: ['https://example.com']}", "without a scheme"],
    ["sandbox: {hosts: [*.example.com]}", "put it in quotes"],
    ["sandbox: {copy: [../secrets]}", "inside the repository"],
    ["telemetry: {rate_cards: {m: {input_per_million_usd: 1}}}", "must have both"],
    ["telemetry: {rate_cards: {m: {per_invocation_usd: 1, input_per_million_usd: 1}}}", "per_invocation_usd alone"],
    ["telemetry: {rate_cards: {m: {per_invocation_usd: -1}}}", "at least 0"],
    ["actions: {a: {command: npm test}}", "must be a list of the program and its arguments"],
    ["actions: {a: {command: [ls, {dir}]}}", "in quotes if it has braces"],
    ["gates: [{advisory: true}]", "gates.command is missing"],
    ["gates:\n  - ! grep TODO", ":2: gates begins with !"],
    ["gates: false", "or [] for none"],
    ["stance: frugal\nstance: quality", ":2: stance is given twice"],
    ["stance:frugal", "team_runtime.yaml:1: The file must be a group"],
    ["caps:\n\tday: 1", ":2: This is not valid YAML. Tabs"],
    ["stance: frugal\n---\ncaps: {day: 1}", "A second document"],
    [Buffer.from("\uFEFFstance: frugal", "utf16le"), "save it as UTF-8"],
  ])("%j is refused", async (main, message) => {
    expect(await refusal(configIn({ main }))).toEqual([expect.stringContaining(message)]);
  });

  test("never repeat a pasted secret or a terminal escape", async () => {
    const main = 'sandbox: {env: [KEY=hunter2]}\nproviders: {p: {base_url: "u:hunter2@h", api_key_env: sk-hunter2}}';
    const lines = await refusal(configIn({ main: `${main}\n"\\e[2J\\x9b": 1` }));
    expect(lines).toHaveLength(4);
    expect(lines.join("")).not.toMatch(/hunter2|\p{Cc}/u);
  });

  test.each([
    ["size", "#".repeat(300_000), "over the limit of 256 KiB"],
    ["aliases", `setup: [&a x${", *a".repeat(101)}]`, "more than 100 times"],
    ["values", `setup: &a [${"x,".repeat(6000)}]\ngates: *a`, "more than 10000 values"],
    ["a loop of aliases", "gates: &a [*a]", "nested more than 32 deep"],
    ["nesting", `gates: ${"[".repeat(20_000)}${"]".repeat(20_000)}`, "nested"],
  ])("include passing the limit on %s", async (_, main, message) => {
    expect(await refusal(configIn({ main }))).toEqual([expect.stringContaining(message)]);
  });
});

describe("the local file", () => {
  test("merges groups and replaces lists", async () => {
    const config = await configIn({
      main: "caps: {request: 1, day: 2}\nsetup: [a, b]\nactions: {lint: {command: [lint]}}",
      local: "caps: {request: , day: 3}\nsetup: [c]\nsprint: {discovery_actions: [lint]}",
    });
    expect(config).toMatchObject({ caps: { request: 1, day: 3 }, setup: ["c"] });
  });

  test("is named for its own mistakes only", async () => {
    expect(await refusal(configIn({ main: "caps: {request: x, day: 1}", local: "\ncaps: {day: y}" }))).toEqual([
      expect.stringMatching(/^team_runtime.local.yaml:2: caps.day/),
      expect.stringMatching(/^team_runtime.yaml:1: caps.request/),
    ]);
  });

  test("does not hide a main file that is not a group of keys", async () => {
    expect(await refusal(configIn({ main: "- a", local: "stance: frugal" }))).toEqual([
      expect.stringMatching(/^team_runtime.yaml:1: The file must be/),
    ]);
  });
});

test("a file that is named .yml is not passed over", async () => {
  const source = workspaceAt(tempDir(), { "team_runtime.local.yml": "caps: {day: 1}" });
  await expect(loadConfig(source)).rejects.toThrow(/team_runtime.local.yml is not read. Rename it/);
});

test("a file pasted with its Markdown fence is told so", async () => {
  expect(await refusal(configIn({ main: "```yaml\nstance: frugal\n```\n" }))).toEqual([
    "team_runtime.yaml:1: This is Markdown. Remove the ``` lines around the YAML.",
  ]);
});
