import type { ModelId } from "../cost/model.ts";
import type { Agent } from "./agent.ts";

const BACKENDS: Record<ModelId["backend"], () => Promise<Agent>> = {
  api: async () => (await import("./api/api-agent.ts")).apiAgent,
  codex: async () => (await import("./cli/codex.ts")).codexAgent,
  claude: async () => (await import("./cli/claude.ts")).claudeAgent,
  gemini: async () => (await import("./cli/gemini.ts")).geminiAgent,
};

export function loadAgent(backend: ModelId["backend"]): Promise<Agent> {
  return BACKENDS[backend]();
}
