import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { keyProblem } from "../agents/api/providers.ts";
import { probeCli } from "../agents/cli/probe.ts";
import { discordFile } from "../config/discord-config.ts";
import type { Workspace } from "../config/workspace.ts";
import { loadSettings, type Settings, underEnvironment } from "../coordinator/settings.ts";
import { findTarget } from "../coordinator/target.ts";
import { findModels } from "../coordinator/terms.ts";
import type { ModelId } from "../cost/model.ts";
import { isPriced } from "../cost/prices.ts";
import { messageOf, UsageError } from "../errors.ts";
import { isTracked } from "../repo/checkout.ts";
import { openClone } from "../repo/clone.ts";
import { detectCommands } from "../repo/detect.ts";
import { borrowCommit } from "../repo/objects.ts";
import { gitVersion } from "../repo/version.ts";
import { sandboxProblem } from "../sandbox/availability.ts";
import { ownerFiles } from "../steps/owner-files.ts";
import { INTERNAL_ROLES, ROLES } from "../workflow/vocabulary.ts";
import type { Target } from "../workflow/work.ts";
import type { Invocation } from "./invocation.ts";

export interface Check {
  name: string;
  ok: boolean;
  /** What was found, or the failure with its fix. */
  detail: string;
}

/** Everything that work needs, each checked as far as the checks before it allow. */
export async function checkUp(invocation: Invocation): Promise<Check[]> {
  const { workspace, cwd, env } = invocation;
  const checks: Check[] = [];
  async function check<Value>(name: string, find: () => Promise<Value>, describe: (value: Value) => string = String) {
    try {
      const value = await find();
      checks.push({ name, ok: true, detail: describe(value) });
      return value;
    } catch (error) {
      checks.push({ name, ok: false, detail: messageOf(error) });
      return undefined;
    }
  }

  const git = await check("git", () => gitVersion(env));
  const found =
    git &&
    (await check(
      "repository",
      () => findTarget(workspace, cwd, env),
      ({ target, notes }) => `${target.repository}. ${notes[0]}`,
    ));
  const settings = await check(
    "config",
    () => loadSettings(workspace, env),
    () => (workspace.exists ? workspace.root : "None yet, so the defaults apply."),
  );
  if (!settings) return checks;
  if (workspace.exists) await check("role notes", () => describeNotes(workspace));
  const cluster =
    settings.config.cluster &&
    (await (
      await import("./cluster-checkup.ts")
    ).checkCluster(invocation, { ...settings, cluster: settings.config.cluster }, check));
  if (!cluster) await check("sandbox", () => describeSandbox(underEnvironment(settings, env)));
  const lineup = await check(
    "models",
    () => findModels(settings.config, settings.env, { workers: cluster?.backends }),
    ({ note }) => note,
  );
  for (const model of lineup?.models ?? [])
    await check("model", () => (cluster?.describeModel ?? describeModel)(model, settings));
  if (found) await check("gates", () => describeGates(found.target, settings));
  const pushes = settings.config.delivery === "pull_request";
  if (found && (pushes || settings.config.github.sprint_issues)) {
    const { describePublishing } = await import("../channels/github/pull-request-check.ts");
    await check("github", () => describePublishing(found.target.repository, settings.env, pushes));
  }
  if (existsSync(discordFile(workspace))) {
    const source = { workspace, env: settings.env, isTracked: (file: string) => isTracked(file, env) };
    await (await import("../channels/discord/checks.ts")).checkDiscord(source, check);
  }
  return checks;
}

/** A step reads these only when it starts, by which time the steps before it are paid for. */
async function describeNotes(workspace: Workspace): Promise<string> {
  const files = ownerFiles(workspace, "");
  const told = [];
  for (const role of [...ROLES, ...INTERNAL_ROLES]) {
    const read = await Promise.all([files.roleNotes(role), files.roleJournal(role), files.skills(role)]);
    if (read.some(({ length }) => length > 0)) told.push(role);
  }
  if (await files.commitPolicy()) told.push("commit messages");
  if ((await files.lenses()).length > 0) told.push("review lenses");
  return told.length > 0 ? `For ${told.join(", ")}.` : "None, so the roles have their own prompts alone.";
}

async function describeSandbox({ config, env }: Settings): Promise<string> {
  if (!config.sandbox.enabled) return "Turned off: commands run with your own access.";
  const problem = await sandboxProblem(env);
  if (problem) throw new UsageError(problem);
  return "A confined command ran.";
}

async function describeModel(model: ModelId, { config, env }: Settings): Promise<string> {
  const price = isPriced(model, config) ? "" : " It has no known price, so dollar caps need a rate card.";
  if (model.backend === "api") {
    const problem = keyProblem(model, config, env);
    if (problem) throw new UsageError(problem);
    return `${model.id}: on the API loop, with all that it needs set.${price}`;
  }
  const cli = await probeCli(model.backend, env);
  if (!cli.installed) throw new UsageError(`${model.id}: ${model.backend} is not installed. ${cli.fix}`);
  if (cli.fix) throw new UsageError(`${model.id}: ${model.backend} ${cli.version}. ${cli.fix}`);
  return `${model.id}: ${model.backend} ${cli.version}, on ${cli.login === "subscription" ? "your subscription" : "an API key"}.${price}`;
}

/** Detection reads a clone. This one is thrown away, since only the workspace's writer may touch the real one. */
async function describeGates({ repository, base, subfolder }: Target, { config, env }: Settings): Promise<string> {
  const stateDir = mkdtempSync(join(tmpdir(), "tightship-doctor-"));
  try {
    const clone = await openClone({ repository, stateDir, env });
    await borrowCommit(clone, base);
    const detected = await detectCommands({ clone, tree: await clone.treeOf(base), subfolder });
    const gates = (config.gates ?? detected.gates).map(
      (gate) => `${gate.command}${gate.advisory ? " (advisory)" : ""}`,
    );
    const setup = config.setup ?? detected.setup;
    if (gates.length === 0)
      return "None found, so no tests would run. Name one with `gates` in team_runtime.yaml, or --gate.";
    return `${gates.join("; ")} (${config.gates ? "configured" : "detected"})${setup.length > 0 ? `, after ${setup.join("; ")}` : ""}`;
  } finally {
    rmSync(stateDir, { recursive: true, force: true });
  }
}
