import type { Env } from "../../config/env.ts";
import { words } from "../../sandbox/environment.ts";
import { isWithin } from "../../sandbox/paths.ts";
import { jsonSchemaOf } from "../json-schema.ts";
import type { Launch, Run } from "./adapter.ts";
import { codexAccount } from "./codex/account.ts";
import { readCodexOutput } from "./codex/output.ts";
import { findRollout, readRollout } from "./codex/rollout.ts";
import { strictSchema } from "./codex/strict-schema.ts";
import { inlineToml } from "./codex/toml.ts";
import { cliAgent } from "./driver.ts";
import { ourHeaders } from "./headers.ts";
import { writeSystemPrompt } from "./instructions.ts";
import { installedVersion } from "./programs.ts";
import { inside, outermost, reachOf } from "./reach.ts";
import { writeScratch } from "./scratch.ts";
import { splitEnv } from "./split-env.ts";
import { usesFiles } from "./tools.ts";

const FEATURES_OFF = words(`
  apps browser_use computer_use daemon_auto_start enable_request_compression goals hooks image_generation memories
  plugins shell_snapshot sleep_tool tool_suggest unbounded_connection_retries view_image`);

const QUIET = {
  approval_policy: "never",
  allow_login_shell: false,
  check_for_update_on_startup: false,
  analytics: { enabled: false },
  agents: { enabled: false },
  skills: { include_instructions: false },
  tools: { experimental_request_user_input: { enabled: false }, update_plan: { enabled: false } },
  include_environment_context: false,
  include_permissions_instructions: false,
  project_doc_max_bytes: 0,
};

const SUBMIT = "Nobody can answer a question. To submit your result, make it your final message, as one JSON object.";
const TOOL_USE = { read: "Search with `rg`.", write: "Search with `rg`, and edit with `apply_patch`." };

export const codexAgent = cliAgent({
  cli: "codex",
  launch,
  readOutput: readCodexOutput,
  log: { find: (session, host) => findRollout(session, host.env), read: readRollout },
});

async function launch(run: Run): Promise<Launch> {
  const { task, host, resume, input } = run;
  const { effort } = task.model;
  const provider = await providerSettings(run);
  const schemaFile = await writeScratch(host, "schema.json", JSON.stringify(strictSchema(jsonSchemaOf(task.schema))));
  const own = usesFiles(task) ? `${TOOL_USE[task.access]} ${SUBMIT}` : SUBMIT;
  const settings = {
    ...QUIET,
    ...provider.settings,
    ...(host.shell.enabled ? sandboxSettings(run) : { sandbox_mode: "danger-full-access" }),
    model_instructions_file: await writeSystemPrompt(run, own),
    // No model in codex's catalogue has a level below low.
    model_reasoning_effort: effort === "none" || effort === "minimal" ? "low" : effort,
    web_search: task.tools.includes("web_search") ? "live" : "disabled",
    // codex has no file tools: it reads through its shell.
    features: { ...Object.fromEntries(FEATURES_OFF.map((name) => [name, false])), shell_tool: usesFiles(task) },
    shell_environment_policy: {
      inherit: "all",
      ignore_default_excludes: true,
      set: splitEnv(host.shell).commandsOnly,
      include_only: [...Object.keys(host.shell.env), "TMPDIR", "SHLVL"],
    },
  };
  return {
    args: [
      ...["exec", "--json", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check"],
      ...[`--model=${task.model.name}`, "--output-schema", schemaFile],
      ...Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]),
      // Without its proxy, the profile's network would be open. As a flag, a codex that lacks the feature refuses it.
      ...(host.shell.enabled ? ["--enable", "network_proxy"] : []),
      ...(resume === undefined ? [] : ["resume", resume]),
      "-",
    ],
    // At level 0, with a socket for its input, bash takes itself for a remote shell and reads ~/.bashrc.
    env: { ...provider.env, SHLVL: "1" },
    input,
  };
}

/** A copy of the user's provider, since the built-in one takes neither headers nor a limit on retries. */
async function providerSettings({ task, host }: Run): Promise<{ settings: object; env: Env }> {
  const { login, provider, settings, env } = await codexAccount(host.env);
  if (!provider) return { settings, env };
  // The built-in one sends codex's version, without which ChatGPT has answered "Model not found" for its newest models.
  const version = login === "subscription" ? await installedVersion("codex", host.env) : undefined;
  const { experimental_bearer_token: token, http_headers, env_http_headers, ...rest } = provider;
  // What may be secret goes by the environment, since any user of the machine can read a command line.
  const headers = Object.entries(http_headers).map(([name, value], n) => ({ name, value, key: `HEADER_SECRET_${n}` }));
  const tightship = {
    ...rest,
    ...(token && { env_key: "PROVIDER_TOKEN" }),
    http_headers: { version, ...ourHeaders(task) },
    env_http_headers: { ...env_http_headers, ...Object.fromEntries(headers.map(({ name, key }) => [name, key])) },
    request_max_retries: 0,
    stream_max_retries: 0,
    supports_websockets: false,
  };
  return {
    settings: { ...settings, model_provider: "tightship", model_providers: { tightship } },
    env: { ...env, PROVIDER_TOKEN: token, ...Object.fromEntries(headers.map(({ key, value }) => [key, value])) },
  };
}

function sandboxSettings(run: Run) {
  const { hidden, readable, writable } = reachOf("codex", run);
  const each = (value: string, keys: readonly string[]) => Object.fromEntries(keys.map((key) => [key, value]));
  // codex cannot open a part of a folder that it denies, so it shows only what is listed, less the secrets in that.
  const denied = hidden.filter((path) => inside(readable)(path) && !isWithin(run.cwd, path));
  const filesystem = {
    ":minimal": "read",
    ...each("read", outermost(readable)),
    ...each("write", writable),
    ...each("deny", outermost(denied)),
  };
  // codex cannot allow a host on one port only.
  const hosts = run.host.config.sandbox.hosts.filter((host) => !host.includes(":"));
  // With the network off altogether, a test could not listen on loopback.
  const network = { enabled: true, allow_local_binding: true, domains: each("allow", hosts) };
  return { default_permissions: "tightship", permissions: { tightship: { filesystem, network } } };
}
