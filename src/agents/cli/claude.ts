import { join } from "node:path";
import { relay } from "../../sandbox/bridge.ts";
import { destinations } from "../../sandbox/destinations.ts";
import { words } from "../../sandbox/environment.ts";
import { shellWord } from "../../sandbox/shell-word.ts";
import { jsonSchemaOf } from "../json-schema.ts";
import type { Launch, Run } from "./adapter.ts";
import { claudeAccount } from "./claude/account.ts";
import { CLAUDE_TOOLS, readClaudeOutput } from "./claude/output.ts";
import { removePlaceholders } from "./claude/placeholders.ts";
import { cliAgent } from "./driver.ts";
import { headerLines } from "./headers.ts";
import { writeSystemPrompt } from "./instructions.ts";
import { inside, outermost, reachOf } from "./reach.ts";
import { writeScratch } from "./scratch.ts";
import { splitEnv } from "./split-env.ts";
import { toolsFor } from "./tools.ts";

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
  const tools = toolsFor(task, CLAUDE_TOOLS);
  const credentials = Object.keys(account.env).filter((name) => /^\w+$/.test(name) && !(name in host.shell.env));
  const settings = {
    ...account.settings,
    disableAllHooks: true,
    permissions: { allow: tools.filter((name) => name === "Bash" || name === "WebSearch") },
    ...(tools.includes("Bash") && host.shell.enabled && { sandbox: sandboxSettings(run, credentials) }),
  };
  const commandMs = String(host.config.limits.command_seconds * 1000);
  return {
    args: [
      ...["--print", "--output-format", "stream-json", "--verbose", "--include-partial-messages"],
      ...["--safe-mode", "--restricted", "--strict-mcp-config", "--disable-slash-commands"],
      ...["--permission-mode", task.access === "write" ? "acceptEdits" : "dontAsk", "--permission-prompts", "none"],
      ...[
        "--tools",
        tools.join(","),
        "--settings",
        await writeScratch(host, "settings.json", JSON.stringify(settings)),
      ],
      ...[`--model=${task.model.name}`, "--effort", effort === "none" || effort === "minimal" ? "low" : effort],
      ...["--system-prompt-file", await writeSystemPrompt(run, "To submit your result, call StructuredOutput.")],
      ...["--json-schema", JSON.stringify(jsonSchemaOf(task.schema))],
      ...(resume === undefined ? [] : ["--resume", resume]),
    ],
    env: {
      ...account.env,
      ...SWITCHES,
      ANTHROPIC_CUSTOM_HEADERS: headerLines(task, account.env.ANTHROPIC_CUSTOM_HEADERS).join("\n"),
      BASH_DEFAULT_TIMEOUT_MS: commandMs,
      BASH_MAX_TIMEOUT_MS: commandMs,
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: task.maxOutputTokens?.toString(),
      CLAUDE_CODE_TMPDIR: temp,
      CLAUDE_ENV_FILE: await writeScratch(host, "env.sh", commandPrelude(run, credentials)),
      DISABLE_PROMPT_CACHING: host.config.prompt_cache ? undefined : "1",
      MAX_THINKING_TOKENS: effort === "none" ? "0" : undefined,
    },
    input,
  };
}

/** claude runs this before each command. It keeps the key from the command where there is no sandbox to do that. */
function commandPrelude({ host }: Run, credentials: string[]): string {
  const variables = Object.entries(splitEnv(host.shell).commandsOnly);
  const exports = variables.map(([name, value]) => `export ${name}=${shellWord(value)}\n`);
  const ownLoopback = host.shell.enabled && process.platform === "linux";
  const relays = ownLoopback ? destinations(host.config.sandbox).ports.map(throughProxy) : [];
  return `${exports.join("")}unset ${credentials.join(" ")}\n${relays.join("")}`;
}

/** The one way out of claude's sandbox is its proxy, at HTTP_PROXY=http://LOGIN@127.0.0.1:PORT. */
function throughProxy(port: number): string {
  const address = `"PROXY:127.0.0.1:localhost:${port},proxyport=\${HTTP_PROXY##*:},proxyauth=\${login%@*}"`;
  // In a subshell, so that a command's `wait` does not wait for it.
  return `(login=\${HTTP_PROXY#*//}${relay(port, address)})\n`;
}

function sandboxSettings(run: Run, credentials: string[]) {
  const { task, host, cwd } = run;
  const { hidden, readable, writable } = reachOf("claude", run);
  const { hosts, ports } = destinations(host.config.sandbox);
  const allowedDomains = [...hosts, ...ports.map((port) => `localhost:${port}`)];
  // claude tells the model every path that is listed, so each costs tokens.
  const opened = outermost([...readable, ...writable].filter(inside(hidden)));
  return {
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    filesystem: {
      denyRead: [...new Set([...outermost(hidden), ...hidden.filter(inside(opened))])],
      allowRead: opened,
      allowWrite: writable,
      // claude runs git outside its sandbox, and git follows this file.
      denyWrite: [task.access === "write" ? join(cwd, ".git") : cwd],
    },
    network: { allowedDomains, strictAllowlist: true, allowLocalBinding: true },
    credentials: { envVars: credentials.map((name) => ({ name, mode: "deny" })) },
  };
}
