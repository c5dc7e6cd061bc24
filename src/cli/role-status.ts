import { loadSettings } from "../coordinator/settings.ts";
import { findModels } from "../coordinator/terms.ts";
import { castingOf, chooseModel } from "../cost/choose-model.ts";
import { runningJobs } from "../store/jobs.ts";
import { pausedRoles } from "../store/memos.ts";
import { indent, table } from "../ui/text.ts";
import { type InternalRole, type Role, STEP_ROLES, type StepName } from "../workflow/vocabulary.ts";
import { lookAtBackends } from "./cluster-look.ts";
import type { Invocation } from "./invocation.ts";
import { look } from "./look.ts";

export async function showRole(invocation: Invocation, role: Role | InternalRole): Promise<void> {
  const { config, env } = await loadSettings(invocation.workspace, invocation.env);
  const workers = await lookAtBackends(invocation, config);
  const { family } = await findModels(config, env, { workers }).catch(() => ({ family: undefined }));
  const step = (Object.keys(STEP_ROLES) as StepName[]).find((name) => STEP_ROLES[name] === role);
  const model = chooseModel(
    { config, stance: config.stance, family },
    step ? castingOf(step) : { seat: "intake", role },
  );
  const view = await look(invocation, (store, writer) => ({
    role,
    model: model?.id ?? null,
    reasoning: model?.backend === "gemini" ? null : (model?.effort ?? null),
    paused: pausedRoles(store).includes(role),
    running: runningJobs(store)
      .filter((job) => job.role === role && writer?.active.includes(job.work))
      .map(({ work, name }) => ({ work, step: name })),
  }));
  const doing = view.paused
    ? "paused"
    : view.running.map(({ work, step }) => `${step} of ${work}`).join(", ") || "idle";
  const rows = [
    ["Model", view.model ?? "none available"],
    ["Reasoning", view.reasoning ?? "None"],
    ["State", doing],
  ];
  invocation.print(view, () => `${role}\n${indent(table(rows))}`);
}
