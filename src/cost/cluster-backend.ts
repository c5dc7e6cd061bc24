import type { ModelId } from "./model.ts";

/** What a worker must have to run a model: a CLI such as `codex`, or a provider's API such as `anthropic-api`. */
export function backendFor(model: ModelId): string {
  return model.backend === "api" ? `${model.provider}-api` : model.backend;
}

/** A worker on a subscription login has this too. Work that no dollar cap bounds must go to no other. */
export function subscriptionTo(cli: string): string {
  return `${cli}-subscription`;
}
