import type { Effort, ModelClass } from "../workflow/vocabulary.ts";

export const CLIS = ["codex", "claude", "gemini"] as const;
export type Cli = (typeof CLIS)[number];

/** A model id, taken apart. */
export type ModelId =
  { id: string; backend: "api"; provider: string; name: string } | { id: string; backend: Cli; name: string };

/** The model that a step runs on. */
export type Model = ModelId & { class: ModelClass; effort: Effort };

/** `PROVIDER/NAME` runs on the API loop, and a bare name on the CLI that serves it. */
export function parseModelId(id: string): ModelId {
  const slash = id.indexOf("/");
  if (slash > 0) return { id, backend: "api", provider: id.slice(0, slash).toLowerCase(), name: id.slice(slash + 1) };
  const lower = id.toLowerCase();
  return {
    id,
    backend: lower.includes("gemini") ? "gemini" : lower.startsWith("claude") ? "claude" : "codex",
    name: id,
  };
}
