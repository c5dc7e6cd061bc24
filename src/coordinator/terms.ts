import { keyProblem } from "../agents/api/providers.ts";
import { warmUp } from "../agents/api/warm-up.ts";
import { cliLogin, probeCli } from "../agents/cli/probe.ts";
import type { Env } from "../config/env.ts";
import type { Config } from "../config/schema.ts";
import { envWithOptions, withOptions } from "../config/with-options.ts";
import { type Cap, type CapScope, capFor, formatUsd } from "../cost/caps.ts";
import { type Casting, castingOf, chooseModel, needsFamily } from "../cost/choose-model.ts";
import { FAMILIES } from "../cost/families.ts";
import { type ModelId, parseModelId } from "../cost/model.ts";
import { isPriced, unpricedProblem } from "../cost/prices.ts";
import { STANCE_TABLE } from "../cost/stances.ts";
import { UsageError } from "../errors.ts";
import { sandboxProblem } from "../sandbox/availability.ts";
import type { RunOptions } from "../workflow/run-options.ts";
import { STEP_ROLES, type StepName } from "../workflow/vocabulary.ts";
import type { Terms } from "../workflow/work.ts";
import { familyOnWorkers, noModelOnWorkers, subscriptionsOnWorkers } from "./cluster-access.ts";
import { fallbacksOf } from "./fallback.ts";
import { PANEL } from "./review-casting.ts";
import type { Settings } from "./settings.ts";

const NO_MODEL = `No model is available. Any one of these gives you one:
  - Install and log in to a coding-agent CLI: codex, claude or gemini.
  - Set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY, in the environment or the workspace's .env (teams_generated/.env).
  - Run a local model, and pass --model ollama/NAME.
To see Tightship work with no model, run: tightship demo`;

/** Every seat that a request or sprint may fill, whatever turn it takes. */
const TEAM: Casting[] = [
  ...(Object.keys(STEP_ROLES) as StepName[]).filter((step) => step !== "sourcer" && step !== "parser").map(castingOf),
  { ...castingOf("developer_revision"), risk: "high", escalated: true },
];

interface TermsRequest {
  settings: Settings;
  scope: CapScope;
  options: RunOptions;
  /** The family that the work had before, which a resume keeps while it is still available. */
  family?: string;
}

/** Settles how work will run, and refuses it, with nothing spent, if it could not finish that way. */
export async function agreeTerms(request: TermsRequest): Promise<{ terms: Terms; notes: string[] }> {
  const { settings, scope, options } = request;
  const env = envWithOptions(settings.env, options);
  const config = withOptions(settings.config, options);
  const workers = await settings.workerBackends?.();
  const { family, models, note } = await findModels(config, env, {
    ...options,
    family: request.family,
    workers,
    seats: scope === "review" ? PANEL : TEAM,
  });
  const builtIn = models.filter((model) => model.backend !== "api" || !settings.ownProviders?.includes(model.provider));
  const subscriptions = workers ? subscriptionsOnWorkers(workers, models) : await checkAccess(builtIn, config, env);
  const bounds = describeBounds(models, capFor(scope, config, options.cap), config, subscriptions);
  const { terms, notes } = await termsWithoutModels(request, models);
  return { terms: { ...terms, family, subscriptions }, notes: [note, ...bounds, ...notes] };
}

export async function termsWithoutModels(
  { settings, scope, options }: TermsRequest,
  models: readonly ModelId[] = [],
): Promise<{ terms: Terms; notes: string[] }> {
  const config = withOptions(settings.config, options);
  const contract = config.workflow_contract;
  const policy = {
    stance: config.stance,
    route: STANCE_TABLE[config.stance].route,
    limits: {
      advisories: contract.advisory_pass_limit,
      revisions: contract.implementation_review_cycle_limit,
      reopens: contract.implementation_reopen_limit,
    },
    checks: JSON.stringify([config.gates, config.setup]),
    // A request's todos are parts of one change, so each builds on the one before.
    parallel: scope === "sprint" ? (options.parallel ?? config.sprint.parallel) : 1,
  };
  const here = !settings.workerBackends;
  // No lens is given a shell, but codex and gemini read files through one.
  const commands = scope !== "review" || models.some(({ backend }) => backend === "codex" || backend === "gemini");
  const problem = here && commands && config.sandbox.enabled && (await sandboxProblem(settings.env));
  if (problem) throw new UsageError(problem);
  const notes = [
    ...(here ? [] : ["Steps and gates run on workers, each with its own keys and sandbox setting."]),
    ...(!here || !commands || config.sandbox.enabled
      ? []
      : ["The sandbox is off: commands that models choose run with your own access."]),
    ...(settings.problem ? [settings.problem] : []),
  ];
  return { terms: { options, policy, family: undefined, subscriptions: [] }, notes };
}

/** Every model that the team may use. `family` is tried before the others. */
export async function findModels(
  config: Config,
  env: Env,
  {
    model,
    family: preferred,
    workers,
    seats = TEAM,
  }: { model?: string; family?: string; workers?: readonly string[]; seats?: Casting[] },
) {
  const find = async () => (workers ? familyOnWorkers(workers, preferred) : findFamily(config, env, preferred));
  const family = needsFamily({ config, model }) ? await find() : undefined;
  const lineup = { config, stance: config.stance, model, family };
  const ids = [...new Set(seats.flatMap((casting) => chooseModel(lineup, casting)?.id ?? []))];
  if (ids.length === 0) throw workers ? noModelOnWorkers() : new UsageError(NO_MODEL);
  const note = `Stance ${config.stance}, on ${ids.join(" and ")}${family ? `, from ${workers ? "your workers" : sourceOf(family)}` : ""}.`;
  const fallbacks = Object.values(fallbacksOf(config)).filter((id) => id !== undefined);
  return { family, models: [...new Set([...ids, ...fallbacks])].map(parseModelId), note };
}

/** The first CLI that is logged in, then the first API key. */
async function findFamily(config: Config, env: Env, preferred?: string): Promise<string | undefined> {
  for (const family of [...(preferred ? [preferred] : []), ...Object.keys(FAMILIES)]) {
    const model = parseModelId(FAMILIES[family]?.mid ?? "");
    if (model.backend === "api" ? !keyProblem(model, config, env) : await cliLogin(model.backend, env)) return family;
  }
  return undefined;
}

function sourceOf(family: string): string {
  return FAMILIES[family]?.mid.includes("/") ? `your ${family} API key` : `your ${family} CLI`;
}

/** Returns the CLIs that are on a subscription login. */
async function checkAccess(models: readonly ModelId[], config: Config, env: Env): Promise<string[]> {
  for (const model of models) {
    const problem = model.backend === "api" && keyProblem(model, config, env);
    if (problem) throw new UsageError(problem);
    warmUp(model, config);
  }
  const subscriptions: string[] = [];
  for (const cli of new Set(models.flatMap((model) => (model.backend === "api" ? [] : [model.backend])))) {
    const login = await cliLogin(cli, env);
    if (login === "subscription") subscriptions.push(cli);
    const probe = login ? undefined : await probeCli(cli, env);
    if (probe && !probe.installed) {
      const needed = models.find((model) => model.backend === cli)?.id;
      throw new UsageError(`${needed} runs on the ${cli} CLI, which is not installed. ${probe.fix}`);
    }
  }
  return subscriptions;
}

function describeBounds(
  models: readonly ModelId[],
  cap: Cap,
  config: Config,
  subscriptions: readonly string[],
): string[] {
  const unpriced = models.filter((model) => !isPriced(model, config));
  const [first] = unpriced;
  if (first && cap.explicit) throw new UsageError(unpricedProblem(first, cap.usd));
  const otherBound = `${config.caps.tokens.toLocaleString("en")} tokens and ${config.caps.hours} hours`;
  const free = cap.explicit ? [] : models.filter((model) => subscriptions.includes(model.backend));
  const capped = models.filter((model) => !unpriced.includes(model) && !free.includes(model));
  const how = [
    capped.some((model) => model.backend === "api") && "each API call's worst case is reserved before it is made",
    capped.some((model) => model.backend !== "api") && "a CLI is stopped at its first usage report past it",
  ].filter(Boolean);
  return [
    capped.length > 0 && `Cap ${formatUsd(cap.usd)}: ${how.join(", and ")}.`,
    free.length > 0 && `On your subscription, dollars are API-equivalent, and the work is bounded by ${otherBound}.`,
    first && `Unpriced, and bounded by ${otherBound}: ${unpriced.map((model) => model.id).join(", ")}.`,
  ].filter((note) => typeof note === "string");
}
