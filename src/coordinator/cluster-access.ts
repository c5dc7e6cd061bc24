import { backendFor, subscriptionTo } from "../cost/cluster-backend.ts";
import { FAMILIES } from "../cost/families.ts";
import { CLIS, type ModelId, parseModelId } from "../cost/model.ts";
import { UsageError } from "../errors.ts";

/** The family that the work had, which it keeps while its workers are away, or else the first that a worker has. */
export function familyOnWorkers(backends: readonly string[], preferred: string | undefined): string | undefined {
  const onWorkers = (family: string) => backends.includes(backendFor(parseModelId(FAMILIES[family]?.mid ?? "")));
  return preferred ?? Object.keys(FAMILIES).find(onWorkers);
}

export function noModelOnWorkers(): UsageError {
  return new UsageError(
    "No worker has a model. Start `tightship worker` where there is an API key or a logged-in CLI, " +
      "or name a model with --model, and the work will wait for a worker that has it.",
  );
}

export function subscriptionsOnWorkers(backends: readonly string[], models: readonly ModelId[]): string[] {
  return CLIS.filter((cli) => models.some(({ backend }) => backend === cli) && backends.includes(subscriptionTo(cli)));
}
