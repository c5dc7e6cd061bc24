import { delimiter, join } from "node:path";
import { homeOf } from "../../sandbox/paths.ts";
import type { Effort } from "../../workflow/vocabulary.ts";
import { jsonSchemaOf } from "../json-schema.ts";
import type { Launch, Run } from "./adapter.ts";
import { cliAgent } from "./driver.ts";
import { type GeminiAccount, geminiAccount } from "./gemini/account.ts";
import { findChatLog, readChatLog } from "./gemini/chat-log.ts";
import { furnishHome, geminiHome, removeLogin } from "./gemini/home.ts";
import { escapeMentions } from "./gemini/mentions.ts";
import { GEMINI_TOOLS, readGeminiOutput } from "./gemini/output.ts";
import { openShellRelay } from "./gemini/shell-relay.ts";
import { headerLines } from "./headers.ts";
import { writeSystemPrompt } from "./instructions.ts";
import { toolsFor } from "./tools.ts";

const BUDGETS: Record<Effort, number> = { none: 128, minimal: 512, low: 2048, medium: 8192, high: 16384, xhigh: 24576 };

export const geminiAgent = cliAgent({
  cli: "gemini",
  launch,
  readOutput: readGeminiOutput,
  log: { find: (session, host) => findChatLog(session, geminiHome(host)), read: readChatLog },
});

async function launch(run: Run): Promise<Launch> {
  const { task, host, cwd, temp, resume } = run;
  const account = geminiAccount(host.env);
  const home = geminiHome(host);
  const loginFiles = await furnishHome({ home, userFolder: account.folder, settings: settingsFor(run, account) });
  const system = await writeSystemPrompt(
    run,
    "To submit your result, make it your final message: one JSON object with this schema, and no other text.\n" +
      JSON.stringify(jsonSchemaOf(task.schema)),
  );
  const cloudLogin = [account.env.GOOGLE_APPLICATION_CREDENTIALS, join(homeOf(host.env), ".config/gcloud")];
  const keyring = /unix:path=([^,;]+)/.exec(account.env.DBUS_SESSION_BUS_ADDRESS ?? "")?.[1];
  const relay = await openShellRelay(run);
  return {
    args: [
      ...["--output-format", "stream-json", `--model=${task.model.name}`, "--approval-mode", "yolo"],
      // The flag takes effect after settings are read. Trust by variable or file would load the repository's.
      ...["--skip-trust", "--extensions", "none", "--allowed-mcp-server-names", "none"],
      ...(resume === undefined ? [] : ["--resume", resume]),
    ],
    env: {
      ...account.env,
      GEMINI_CLI_CUSTOM_HEADERS: headerLines(task, account.env.GEMINI_CLI_CUSTOM_HEADERS).join(", "),
      GEMINI_CLI_HOME: home,
      GEMINI_CLI_NO_RELAUNCH: "true",
      GEMINI_SYSTEM_MD: system,
      NO_BROWSER: "true",
      PATH: [relay.bin, host.shell.env.PATH].join(delimiter),
    },
    input: escapeMentions(run.input, cwd),
    confine: {
      writable: [home, temp, ...loginFiles, ...(task.access === "write" ? [cwd] : [])],
      readable: [system, relay.bin, ...[...cloudLogin, keyring].filter((path) => path !== undefined)],
    },
    async close() {
      await Promise.all([relay.close(), removeLogin(home)]);
    },
  };
}

function settingsFor({ task, host }: Run, account: GeminiAccount) {
  const { name, effort } = task.model;
  const thinkingConfig = name.includes("gemini-2")
    ? { thinkingBudget: BUDGETS[effort] }
    : { thinkingLevel: BUDGETS[effort] > BUDGETS.medium ? "HIGH" : effort === "medium" ? "MEDIUM" : "LOW" };
  const generateContentConfig = { thinkingConfig, maxOutputTokens: task.maxOutputTokens };
  return {
    // Without `useExternal`, gemini checks the login after it has trusted the folder, and loads its .gemini/.env.
    security: { auth: { selectedType: account.authType, useExternal: true }, folderTrust: { enabled: true } },
    billing: account.billing,
    advanced: { ignoreLocalEnv: true, autoConfigureMemory: false },
    general: {
      maxAttempts: 1,
      enableAutoUpdate: false,
      enableAutoUpdateNotification: false,
      topicUpdateNarration: false,
      plan: { enabled: false },
      sessionRetention: { enabled: false },
    },
    privacy: { usageStatisticsEnabled: false },
    context: {
      includeDirectoryTree: false,
      fileFiltering: { enableRecursiveFileSearch: false, respectGeminiIgnore: false },
    },
    model: { disableLoopDetection: true, skipNextSpeakerCheck: true },
    modelConfigs: {
      customOverrides: [{ match: { isChatModel: true }, modelConfig: { generateContentConfig } }],
      // These chains would retry ten times whatever `maxAttempts` says, and move on to dearer models.
      modelChains: { default: [], preview: [], lite: [] },
    },
    tools: {
      core: toolsFor(task, GEMINI_TOOLS),
      disableLLMCorrection: true,
      shell: { enableInteractiveShell: false, inactivityTimeout: host.config.limits.command_seconds + 60 },
    },
    hooksConfig: { enabled: false },
    skills: { enabled: false },
    experimental: { enableAgents: false, dynamicModelConfiguration: true },
  };
}
