import type { Config } from "../../config/schema.ts";
import type { ModelId } from "../../cost/model.ts";
import { loadDialect } from "./dialects/load.ts";
import { providerNamed } from "./providers.ts";

/** Loads the loop and the model's SDK while git and the baseline run. A failure shows when a step loads them itself. */
export function warmUp(model: ModelId, config: Config): void {
  const provider = model.backend === "api" && providerNamed(model.provider, config);
  if (provider) void Promise.allSettled([import("./api-agent.ts"), loadDialect(provider.protocol, model.name)]);
}
