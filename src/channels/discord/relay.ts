import { stringify } from "yaml";
import type { Change } from "../../coordinator/runtime.ts";
import type { Store } from "../../store/database.ts";
import { findJob, jobsOfWork } from "../../store/jobs.ts";
import { requireWork } from "../../store/work.ts";
import { maskView } from "../mask-view.ts";
import { codeBlock, label, lines, roleLabel } from "./markup.ts";
import type { Send, Words } from "./post.ts";

const SHOWN = 9;

/** Tells the relay channel of a role's result: whole, or as a line in one message for each todo. */
export function relayHandOff(
  store: Store,
  send: Send,
  { work, event }: Change,
  relay: { channel: string; transport: "internal" | "discord" },
): void {
  if (event.type !== "job_done" || !("report" in event.result) || work.kind === "parse") return;
  const { job } = event;
  const to = { place: { channel: relay.channel, guild: true }, silent: true };
  const todo = work.kind === "sprint" ? (findJob(store, job)?.todo ?? null) : undefined;
  send(
    "relay",
    job,
    relay.transport === "discord"
      ? {
          ...to,
          name: `envelope/${job}`,
          subject: { type: "envelope", work: work.id, job, result: event.result.report },
        }
      : { ...to, name: `hand-offs/${work.id}/${todo}`, subject: { type: "hand_offs", work: work.id, todo } },
  );
}

export async function handOffs(store: Store, { work, todo }: { work: string; todo?: number | null }): Promise<Words> {
  const done = jobsOfWork(store, work).filter(
    (job) => job.role && job.status === "done" && (todo === undefined || job.todo === todo),
  );
  const { title, jobs } = await maskView({ title: requireWork(store, work).title, jobs: done.slice(-SHOWN) });
  return {
    text: lines(
      `\`${work}\` ${todo ? `**Todo ${todo}**` : todo === null ? "**Planning**" : `**${label(title, 60)}**`}`,
      done.length > SHOWN && `-# ${done.length - SHOWN} earlier`,
      ...jobs.map(
        ({ name, role, outcome, summary }) =>
          `**${roleLabel(role === "lens" ? name.replaceAll("_", " ") : (role ?? ""))}**${outcome === "advance" ? "" : ` (${outcome})`}: ${label(summary, 140)}`,
      ),
    ),
  };
}

export async function envelope(store: Store, subject: { work: string; job: string; result: unknown }): Promise<Words> {
  const { name = "", role, todo } = findJob(store, subject.job) ?? {};
  const fields = { request_id: subject.work, from: role, step: name, todo: todo ?? undefined };
  const whole = stringify({ ...fields, result: await maskView(subject.result) }, { lineWidth: 0 });
  return {
    text: lines(`**${roleLabel(role ?? "")}** \`${subject.job}\``, codeBlock(whole, "yaml")),
    role: role ?? undefined,
  };
}
