import type { Env } from "../../config/env.ts";
import type { Cli } from "../../cost/model.ts";
import { allowedEnv } from "../../sandbox/environment.ts";
import { findProgram } from "../../sandbox/paths.ts";
import { runProgram } from "../../sandbox/spawn.ts";

/** Where each CLI comes from, the version that the tests run, and how a user logs in. */
export const PROGRAMS: Record<Cli, { package: string; tested: string; logIn: string }> = {
  codex: { package: "@openai/codex", tested: "0.182.0", logIn: "Run `codex login`, or set OPENAI_API_KEY." },
  claude: {
    package: "@anthropic-ai/claude-code",
    tested: "2.1.361",
    logIn: "Run `claude auth login`, or set ANTHROPIC_API_KEY.",
  },
  gemini: {
    package: "@google/gemini-cli",
    tested: "0.72.0",
    logIn: "Run `gemini` and sign in, or set GEMINI_API_KEY.",
  },
};

export function installCommand(cli: Cli): string {
  return `npm install -g ${PROGRAMS[cli].package}@latest`;
}

/** Nothing if the CLI is missing, or does not run. */
export async function installedVersion(cli: Cli, env: Env): Promise<string | undefined> {
  const file = findProgram(cli, env);
  if (file === undefined) return undefined;
  const { stdout } = await runProgram({ file, args: ["--version"], env: allowedEnv(env, false), timeoutMs: 60_000 });
  return /\d+\.\d+\.\d+/.exec(stdout)?.[0];
}
