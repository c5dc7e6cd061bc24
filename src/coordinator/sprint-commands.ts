import { saveAttachments } from "../config/attachments.ts";
import { UsageError } from "../errors.ts";
import type { Store } from "../store/database.ts";
import { awaitsConfirmation, type Sprint } from "../workflow/sprint.ts";
import type { Handler } from "./handlers.ts";
import { continueWork, isCutOff } from "./resume.ts";
import { launchSprint, openSprint } from "./sprint-start.ts";

const MAX_REQUIREMENTS = 200;

export const startSprint: Handler<"sprint_start"> = (team, command, env) =>
  launchSprint(team, { ...command, origin: "manual" }, env);

/** `id` guards against a button or link of an earlier sprint acting on this one. */
function requireOpenSprint(store: Store, id?: string): Sprint {
  const sprint = openSprint(store);
  if (!sprint) throw new UsageError('No sprint is open. Start one with: tightship sprint start --milestone "TEXT"');
  if (id !== undefined && id.toLowerCase() !== sprint.id)
    throw new UsageError(`${id} is not the open sprint, which is ${sprint.id}.`);
  return sprint;
}

export const confirmSprint: Handler<"sprint_confirm"> = async (team, { id, options }, env) => {
  const sprint = requireOpenSprint(team.runtime.store, id);
  if (!awaitsConfirmation(sprint)) {
    throw new UsageError(
      `Sprint ${sprint.id} has no plan that waits for confirmation${sprint.confirmed ? "" : " yet"}. See: tightship sprint status`,
    );
  }
  return continueWork(team, sprint, { options, after: { type: "confirm" } }, env);
};

export const stopSprint: Handler<"sprint_stop"> = async ({ runtime, scheduler }, { id }) => {
  const sprint = requireOpenSprint(runtime.store, id);
  scheduler.apply(sprint.id, { type: "wrap_up" });
  return { work: sprint.id, notes: [] };
};

export const addRequirement: Handler<"sprint_require"> = async (team, { text, attachments }) => {
  const { runtime, scheduler } = team;
  const sprint = requireOpenSprint(runtime.store);
  if (sprint.requirements.length >= MAX_REQUIREMENTS)
    throw new UsageError(`A sprint holds at most ${MAX_REQUIREMENTS} requirements. Add this one to the backlog.`);
  saveAttachments(runtime.workspace, sprint.id, attachments);
  const before = sprint.requirements.length;
  // Work that another process left cut off stays stopped: a new requirement is no order to resume it.
  if (isCutOff(team, sprint.id)) scheduler.apply(sprint.id, { type: "interrupt" });
  scheduler.apply(sprint.id, { type: "require", requirement: { text } });
  return {
    notes: [
      `That is requirement ${before + 1} of sprint ${sprint.id}. The planner takes it up at the next checkpoint.`,
    ],
  };
};
