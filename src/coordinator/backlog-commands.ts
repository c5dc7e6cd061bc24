import { saveAttachments } from "../config/attachments.ts";
import { readImportable } from "../config/import-backlog.ts";
import { UsageError } from "../errors.ts";
import { plural } from "../plural.ts";
import { findDuplicate, findItem, OPEN, requireItem, saveItem } from "../store/backlog.ts";
import type { Item } from "../workflow/backlog-item.ts";
import { newItem } from "./backlog-accounts.ts";
import type { Receipt } from "./commands.ts";
import type { Handler, Team } from "./handlers.ts";
import { launchRequest } from "./request-commands.ts";
import { requirementOf } from "./sprint-start.ts";

/** A person has vouched for it, so it has a fresh carry-over. */
const reopened = (item: Item): Item => ({ ...item, status: "pending", failures: 0, reason: "", blocked_at: null });

/** Intake. Storing costs no model call: the planner shapes the item when a sprint or a request takes it. */
export const addToBacklog: Handler<"backlog_add"> = async (team, command, env) => {
  const { runtime, scheduler } = team;
  const { store, clock } = runtime;
  const { text, kind, rank, criteria, urgent, attachments, cwd, options } = command;
  const { config } = await runtime.settings(env);
  const fresh = newItem(
    store,
    text,
    { kind, priority_rank: rank ?? Number(urgent), acceptance_criteria: criteria },
    clock.now(),
  );
  const twin = findDuplicate(store, fresh, OPEN);
  const waits = twin?.status === "blocked" || twin?.status === "proposed";
  const adds = rank !== undefined || urgent || criteria.length + attachments.length > 0;
  if (twin && (twin.status === "selected" || (!waits && !adds))) {
    return { item: twin.id, notes: [`${twin.id} is already in the backlog, and is ${twin.status}.`] };
  }
  const item = !twin
    ? fresh
    : {
        ...(waits ? reopened(twin) : twin),
        priority_rank: fresh.priority_rank || twin.priority_rank,
        acceptance_criteria: [...new Set([...twin.acceptance_criteria, ...criteria])],
      };
  saveAttachments(runtime.workspace, item.id, attachments);
  const mode = config.sprint.ingress_mode;
  if (mode === "dual_path" ? urgent : mode === "immediate_if_idle" && scheduler.active().length === 0) {
    // It is held back from sprints while its request is being set up, and joins the backlog if that fails.
    const save = () => saveItem(store, item, clock.now());
    try {
      return {
        ...(await launchRequest(
          team,
          { task: requirementOf(item).text, item: item.id, cwd, options, before: save },
          env,
        )),
        item: item.id,
      };
    } catch (error) {
      save();
      runtime.publish({ type: "backlog", work: "" });
      throw error instanceof UsageError
        ? new UsageError(`${item.id} is in the backlog, but cannot run now. ${error.message}`)
        : error;
    }
  }
  saveItem(store, item, clock.now());
  runtime.publish({ type: "backlog", work: "" });
  return {
    item: item.id,
    notes: [
      twin
        ? `${waits ? "Reopened" : "Updated"} ${item.id}, which was ${twin.status}.`
        : `Added ${item.id}: ${item.title}`,
    ],
  };
};

/** The answer to a question that a sprint left on an item goes with the item to the next sprint. */
export function answerItem({ runtime }: Team, item: Item, answer: string | undefined): Receipt {
  if (item.status !== "blocked" || answer === undefined) {
    throw new UsageError(
      `${item.id} is a backlog item, and is ${item.status}. A blocked one takes \`reply\`, or \`backlog approve\`.`,
    );
  }
  saveItem(
    runtime.store,
    { ...reopened(item), reason: `${item.reason}\nThe owner answered: ${answer}` },
    runtime.clock.now(),
  );
  runtime.publish({ type: "backlog", work: "" });
  return { item: item.id, notes: [`${item.id} goes to the next sprint, with your answer.`] };
}

export const changeItem: Handler<"backlog_set"> = async ({ runtime }, { id, action, rank }) => {
  const item = requireItem(runtime.store, id);
  if (action && (item.status === "selected" || item.status === "done")) {
    throw new UsageError(
      `${item.id} is ${item.status === "done" ? "already done" : "being worked on"}, in ${item.work}.`,
    );
  }
  const next: Item = action === "approve" ? reopened(item) : action === "drop" ? { ...item, status: "dropped" } : item;
  saveItem(runtime.store, { ...next, priority_rank: rank ?? item.priority_rank }, runtime.clock.now());
  runtime.publish({ type: "backlog", work: "" });
  return { item: item.id, notes: [`${item.id} is ${next.status}${rank ? `, at rank ${rank}` : ""}.`] };
};

/** An item keeps its id, so a second import adds only the files that were unreadable before. */
export const importBacklog: Handler<"backlog_import"> = async ({ runtime }) => {
  const { store } = runtime;
  const { items, unreadable } = readImportable(runtime.workspace, runtime.clock.now());
  const added = store.transaction(() =>
    items.filter((item) => {
      const isNew = !findItem(store, item.id);
      if (isNew) saveItem(store, item);
      return isNew;
    }),
  );
  runtime.publish({ type: "backlog", work: "" });
  return {
    notes: [...(added.length > 0 ? [`Imported ${plural(added.length, "backlog item")}.`] : []), ...unreadable],
  };
};
