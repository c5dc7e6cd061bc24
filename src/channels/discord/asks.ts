import { createHash } from "node:crypto";
import type { Command } from "../../coordinator/commands.ts";
import { openSprint } from "../../coordinator/sprint-start.ts";
import { findItem } from "../../store/backlog.ts";
import type { Store } from "../../store/database.ts";
import { findWork } from "../../store/work.ts";
import { fingerprintOf } from "../../workflow/backlog-item.ts";
import { isFinal } from "../../workflow/work.ts";
import { issueTask } from "../github/issue-task.ts";
import type { Desk } from "./desk.ts";
import type { Entry } from "./memory.ts";
import type { Ask } from "./order.ts";
import { stoppable } from "./stoppable.ts";

const ANSWERS: Partial<Record<Ask["intent"], string>> = {
  plan: "a plan or an answer",
  design: "a design of what the user sees and does",
  architect: "an architect's assessment",
  qa: "a quality assessment, with what to test and what looks wrong",
};

/** What a request becomes: a command, or the id of the unfinished thing that it repeats. */
export async function routeAsk({ team, memory, signal }: Desk, entry: Entry, ask: Ask) {
  const { store } = team.runtime;
  const { intent, scope, body, urgent, now } = ask;
  const identity = [entry.place.user, entry.place.channel, now ? "now" : intent, fingerprintOf(scope)];
  const key = createHash("sha256").update(JSON.stringify(identity)).digest("base64url");
  const taken = (id: string) => memory.asks.set(key, id);
  const text = [scope, body].filter(Boolean).join("\n\n");
  const earlier = repeatOf(store, memory.asks.get(key), ask);
  if (typeof earlier === "string") return { duplicate: earlier };
  if (earlier) return { command: earlier };

  const answer = ANSWERS[intent];
  const { env, config } = await team.runtime.settings();
  const issue = await stoppable(signal, () => issueTask(text, { folder: team.daemon?.cwd ?? "", env }));
  const sprint = openSprint(store);
  let command: Command = { type: "backlog_add", text, urgent };
  if (answer)
    command = { type: "do", ...issue, task: `${issue?.task ?? text}\n\nOnly ${answer} is asked for. Change no code.` };
  else if (now || issue) command = { type: "do", task: text, options: now, ...issue };
  else if (sprint?.origin === "manual" && !sprint.halted && !(urgent && config.sprint.ingress_mode === "dual_path"))
    command = { type: "sprint_require", text };
  return { command, taken };
}

/** Repeating what is blocked reopens it. Repeating what has ended asks for it anew. */
function repeatOf(store: Store, id: string | undefined, { body, now }: Ask): Command | string | undefined {
  if (id === undefined) return undefined;
  const item = findItem(store, id);
  if (item?.status === "blocked" || item?.status === "proposed") return { type: "backlog_set", id, action: "approve" };
  if (item) return item.status === "done" || item.status === "dropped" ? undefined : id;
  const work = findWork(store, id);
  if (!work || isFinal(work.status)) return undefined;
  if (work.kind === "sprint") return openSprint(store)?.id === id ? id : undefined;
  const answer = work.cause === "question" && body ? body : undefined;
  return work.status === "running" ? id : { type: "resume", id, answer, options: now };
}
