import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Env } from "../../config/env.ts";
import { words } from "../../sandbox/environment.ts";
import type { Launch, Run } from "./adapter.ts";
import { claudeAccount } from "./claude/account.ts";
import { CLAUDE_TOOLS, readClaudeOutput } from "./claude/output.ts";
import { removePlaceholders } from "./claude/placeholders.ts";
import { cliAgent } from "./driver.ts";
import { jsonSchemaOf, writeSystemPrompt } from "./instructions.ts";
import { reachOf } from "./reach.ts";

const SWITCHES = {
  ...Object.fromEntries(
    words(`
      ATTACHMENTS AUTO_MEMORY BACKGROUND_TASKS CLAUDE_MDS FILE_MENTIONS GIT_INSTRUCTIONS IN_PROCESS_SHELL_READS
      NONESSENTIAL_TRAFFIC NONSTREAMING_FALLBACK TERMINAL_TITLE`).map((name) => [`CLAUDE_CODE_DISABLE_${name}`, "1"]),
  ),
  CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: "1",
  CLAUDE_CODE_EAGER_FLUSH: "1",
  CLAUDE_CODE_MAX_RETRIES: "0",
  CLAUDE_CODE_SIMPLE_SYSTEM_PROMPT: "1",
  MAX_STRUCTURED_OUTPUT_RETRIES: "1",
};

export const claudeAgent = cliAgent({ cli: "claude", launch, readOutput: readClaudeOutput, sweep: removePlaceholders });

async function launch(run: Run): Promise<Launch> {
  const { task, host, resume, input, temp } = run;
  const { effort } = task.model;
  const account = claudeAccount(host.env);
  const hasShell = task.tools.includes("bash");
  // A shell finds files as well as Glob and Grep do, without the 1,000 tokens that describe them.
  const unneeded = [...(hasShell ? ["list", "search"] : []), ...(task.access === "read" ? ["edit", "write"] : [])];
  const tools = Object.entries(CLAUDE_TOOLS).flatMap(([name, ours]) =>
    task.tools.includes(ours) && !unneeded.includes(ours) ? [name] : [],
  );
  const settings = {
    ...account.settings,
    disableAllHooks: true,
    permissions: { allow: tools.filter((name) => name === "Bash" || name === "WebSearch") },
    ...(hasShell && host.shell.enabled && { sandbox: sandboxSettings(run, account.env) }),
  };
  const headers = [`x-tightship-step: ${task.step}`, `x-tightship-work: ${task.work}`];
  const commandMs = String(host.config.limits.command_seconds * 1000);
  return {
    args: [
      ...["--print", "--output-format", "stream-json", "--verbose", "--include-partial-messages"],
      ...["--safe-mode", "--restricted", "--strict-mcp-config", "--disable-slash-commands"],
      ...["--permission-mode", task.access === "write" ? "acceptEdits" : "dontAsk", "--permission-prompts", "none"],
      ...["--tools", tools.join(","), "--settings", await writeSettings(run, settings)],
      ...[`--model=${task.model.name}`, "--effort", effort === "none" || effort === "minimal" ? "low" : effort],
      ...["--system-prompt-file", await writeSystemPrompt(run, "To submit your result, call StructuredOutput.")],
      ...["--json-schema", JSON.stringify(jsonSchemaOf(task.schema))],
      ...(resume === undefined ? [] : ["--resume", resume]),
    ],
    env: {
      ...account.env,
      ...SWITCHES,
      ANTHROPIC_CUSTOM_HEADERS: [account.env.ANTHROPIC_CUSTOM_HEADERS ?? [], headers].flat().join("\n"),
      BASH_DEFAULT_TIMEOUT_MS: commandMs,
      BASH_MAX_TIMEOUT_MS: commandMs,
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: task.maxOutputTokens?.toString(),
      CLAUDE_CODE_TMPDIR: temp,
      DISABLE_PROMPT_CACHING: host.config.prompt_cache ? undefined : "1",
      MAX_THINKING_TOKENS: effort === "none" ? "0" : undefined,
    },
    // claude takes a prompt that begins with a slash for one of its own commands.
    input: input.replace(/^\s*\//, "Task:\n$&"),
  };
}

async function writeSettings({ host }: Run, settings: object): Promise<string> {
  const file = join(host.scratch, "settings.json");
  await writeFile(file, JSON.stringify(settings));
  return file;
}

function sandboxSettings(run: Run, credentials: Env) {
  const { task, host, cwd } = run;
  const { hidden, readable, writable } = reachOf("claude", run);
  return {
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    filesystem: {
      denyRead: hidden,
      allowRead: [...readable, ...writable],
      allowWrite: writable,
      // claude runs git outside its sandbox, and git follows this file.
      denyWrite: [task.access === "write" ? join(cwd, ".git") : cwd],
    },
    network: { allowedDomains: host.config.sandbox.hosts, strictAllowlist: true, allowLocalBinding: true },
    credentials: {
      envVars: Object.keys({ ...credentials, ANTHROPIC_CUSTOM_HEADERS: "" })
        .filter((name) => !(name in host.shell.env))
        .map((name) => ({ name, mode: "deny" })),
    },
  };
}
