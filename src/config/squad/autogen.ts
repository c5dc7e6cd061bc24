import { join } from "node:path";
import { z } from "zod";
import { modelId } from "../sections/models.ts";
import { positiveCount, seconds, section } from "../values.ts";
import { PROJECT_FILES, readSettings } from "./files.ts";
import { displayOverrides, tokenOptimization } from "./shared-keys.ts";

const VARIABLE = /^\$(?:\{\s*([A-Za-z_]\w*)\s*\}|([A-Za-z_]\w*))$/;

/** Ignoring an address would send its key to the provider's own, so it is refused. */
const address = z
  .string()
  .refine(
    () => false,
    "is refused, since a project's file may not redirect a provider. If it is yours, remove it here, and set OPENAI_BASE_URL, or `providers` in team_runtime.local.yaml",
  )
  .meta({ secret: true })
  .optional();

const autogenFile = z.strictObject({
  llm_config: section("", {
    model: modelId.optional(),
    api_key: z
      .string()
      .trim()
      .regex(
        VARIABLE,
        `must name a variable, not hold the key. Write "\${OPENAI_API_KEY}", and put the key in that variable`,
      )
      .meta({ secret: true })
      .optional(),
    temperature: z.number().min(0).max(2).optional(),
    max_tokens: positiveCount.optional(),
    base_url: address,
    api_base: address,
    azure_endpoint: address,
  }),
  token_optimization: tokenOptimization.default({}),
  progress_display: displayOverrides.default({}),
  runtime_config: section("", {
    code_execution: z.boolean().default(true),
    execution_timeout: seconds.optional(),
    max_consecutive_auto_reply: positiveCount.optional(),
  }),
  logging: section("", { level: z.enum(["debug", "info", "warning", "warn", "error", "critical"]).optional() }),
});

export type Autogen = ReturnType<typeof loadAutogen>;

/** A missing file gives the defaults. The key is only ever the name of a variable. */
export function loadAutogen(folder: string) {
  const { value, ignored } = readSettings(join(folder, PROJECT_FILES.autogen), autogenFile, () => true);
  const [, braced, bare] = VARIABLE.exec(value.llm_config.api_key ?? "") ?? [];
  return { ...value, keyVariable: braced ?? bare, notes: ignored.map(({ note }) => note) };
}
