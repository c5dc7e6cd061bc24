import type { Agent } from "../agents/agent.ts";
import type { History } from "../context/compaction.ts";
import type { CoordinatorOptions } from "../coordinator/coordinator.ts";
import type { Model } from "../cost/model.ts";
import { runJob } from "../steps/run-job.ts";

export interface Extensions {
  /** Backends by provider: `{ acme }` runs every step whose model is `acme/NAME`. It needs no key and no config. */
  agents?: Readonly<Record<string, Agent>>;
  /** Asked before each call of the API loop whether to mask the old tool results now. The default is `maskingPays`. */
  compaction?(history: History): boolean;
}

/** The coordinator's options that put the extensions to work. */
export function extend({ agents = {}, compaction }: Extensions): Pick<CoordinatorOptions, "runJob" | "ownProviders"> {
  const own = new Map(Object.entries(agents).map(([provider, agent]) => [provider.toLowerCase(), agent]));
  const compacting: Agent | undefined =
    compaction &&
    (async (task, host) => {
      const { createApiAgent } = await import("../agents/api/api-agent.ts");
      return createApiAgent({ now: Date.now, shouldMask: compaction })(task, host);
    });
  const agentFor = (model: Model) => (model.backend === "api" ? (own.get(model.provider) ?? compacting) : undefined);
  return { ownProviders: [...own.keys()], runJob: (order, host) => runJob(order, { ...host, agentFor }) };
}
