import type { Cli } from "../../cost/model.ts";

/** Where each CLI comes from, the version that the tests run, and how a user logs in. */
export const PROGRAMS: Record<Cli, { package: string; tested: string; logIn: string }> = {
  codex: { package: "@openai/codex", tested: "0.177.4", logIn: "Run `codex login`, or set OPENAI_API_KEY." },
  claude: {
    package: "@anthropic-ai/claude-code",
    tested: "2.1.358",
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
