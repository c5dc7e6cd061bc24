import type { z } from "zod";
import type { configSchema } from "../config/schema.ts";

/** What makes one arm: a config file, or the settings that such a file would hold. */
export interface Layer {
  name: string;
  file?: string;
  settings?: z.input<typeof configSchema>;
}

const compaction = (enabled: boolean) => ({ compaction: { enabled }, prompt_context: { enabled } });

export const PRESETS = {
  compaction: [
    { name: "compaction off", settings: compaction(false) },
    { name: "compaction on", settings: compaction(true) },
  ],
  "teams-runtime": [
    {
      name: "teams_runtime policy",
      settings: {
        ...compaction(false),
        stance: "unbounded",
        prompt_cache: false,
        limits: { session_tokens: 100_000_000 },
        workflow_contract: { implementation_review_cycle_limit: 20 },
        sprint: { parallel: 1 },
      },
    },
    { name: "Tightship", settings: {} },
  ],
} satisfies Record<string, [Layer, Layer]>;

export type Preset = keyof typeof PRESETS;
