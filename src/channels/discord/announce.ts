import type { Commander } from "../../coordinator/coordinator.ts";
import type { Change } from "../../coordinator/runtime.ts";
import { pullRequestOf } from "../../store/pull-requests.ts";
import { listWork, requireWork } from "../../store/work.ts";
import { viewWork } from "../../ui/work-view.ts";
import { openSprintOf } from "../../workflow/goal.ts";
import { standingOf, type Work } from "../../workflow/machines.ts";
import { isClosed } from "../../workflow/sprint.ts";
import { advice } from "./markup.ts";
import { memoryOf, type Place, type Seat } from "./memory.ts";
import type { Post, Send } from "./post.ts";
import { questionsOf, takesAdvice } from "./questions.ts";

interface Announcer {
  team: Commander;
  send: Send;
  /** Where sprints and goals that nobody asked for on Discord are shown, if anywhere. */
  home(): Place | undefined;
  reportChannel?: string;
}

/** Stores what Discord is to be told of each change, in the change's own transaction. */
export function startAnnouncing(announcer: Announcer): void {
  const { runtime } = announcer.team;
  runtime.onSave.add((change) => announce(announcer, change));
  runtime.subscribe(({ type, work }) => {
    const seat = type === "published" ? memoryOf(runtime.store).seats.get(work) : undefined;
    if (!seat) return;
    const { url, problem } = pullRequestOf(runtime.store, work) ?? {};
    const words = {
      text: problem ? `⚠️ No pull request yet. ${advice(problem)}` : `Pull request: <${url}>`,
      topic: work,
    };
    const name = `pull/${work}/${seat.stamp}/${problem ? "problem" : "url"}`;
    announcer.send("replies", name, { name, place: seat.place, under: seat.card, subject: { type: "words", words } });
  });
}

function announce(announcer: Announcer, change: Change): void {
  const { team, send } = announcer;
  const { store } = team.runtime;
  const { seats } = memoryOf(store);
  const { before, work, standing, event } = change;
  const seat = seats.get(work.id) ?? (before ? undefined : findSeat(announcer, work));
  if (!seat || event.type === "supersede") return;
  // A goal that waits because its sprint does has been spoken for.
  const spokenFor = work.kind === "goal" && openSprintOf(work) !== undefined;
  if (!spokenFor) askQuestions(send, change, seat);
  if (JSON.stringify(before && standingOf(before)) === JSON.stringify(standing)) return;

  const stamp = seat.stamp + 1;
  const name = `stop/${work.id}/${stamp}`;
  const { place } = seat;
  const closed = work.kind === "sprint" && isClosed(work);
  const speaks = standing.status !== "running" && !spokenFor && (closed || standing.cause !== "question");
  if (seat.prompt) retire(send, seat, seat.prompt);
  seats.set(work.id, { ...seat, stamp, prompt: speaks ? name : undefined });
  send(before ? "progress" : "replies", `card/${name}`, cardPost(work.id, seat, Boolean(before)));
  tellItems(announcer, change, seat);
  if (!speaks) return;

  const view = viewWork(store, requireWork(store, work.id), [work.id]);
  const subject = { type: "stop", work: view, stamp, cap: higherCap(change), advisable: takesAdvice(work) } as const;
  send("replies", name, { name, place, subject, under: seat.card, ping: event.type !== "cancel" });
  const channel = announcer.reportChannel;
  if (closed && channel && channel !== place.channel)
    send("relay", `report/${name}`, { name: `report/${name}`, place: { channel, guild: true }, subject });
}

/** Each question is asked once, as soon as it arises, and loses its buttons once it no longer stands. */
function askQuestions(send: Send, { before, work }: Change, seat: Seat): void {
  const byName = (of: Work | undefined) =>
    new Map(questionsOf(of).map((question) => [`question/${work.id}/${question.todo}/${question.turn}`, question]));
  const [earlier, now] = [byName(before), byName(work)];
  for (const name of earlier.keys()) if (!now.has(name)) retire(send, seat, name);
  for (const [name, question] of now) {
    const several = "board" in work && work.board.todos.length > 1;
    const subject = { type: "question", work: work.id, question, several } as const;
    if (!earlier.has(name)) send("replies", name, { name, place: seat.place, subject, under: seat.card, ping: true });
  }
}

/** In the lane that sent the message, so that it comes after it. */
function retire(send: Send, { place }: Seat, name: string): void {
  send("replies", `retire/${name}`, { name, place, subject: { type: "no_buttons" }, editOnly: true });
}

export function cardPost(id: string, seat: Seat, editOnly: boolean): Post {
  return { name: seat.card, place: seat.place, subject: { type: "card", id }, editOnly };
}

/** Work that grew from something which is followed here is followed in the same place. */
function findSeat({ team, home }: Announcer, work: Work): Seat | undefined {
  const { store } = team.runtime;
  const { seats } = memoryOf(store);
  const card = `card/${work.id}`;
  for (const item of itemsOf(work)) {
    const seat = seats.get(item);
    if (!seat) continue;
    // The item's message now belongs to this work, so any later work on the item gets a new one.
    seats.set(item, { ...seat, card: `${card}/next` });
    return { ...seat, stamp: 0 };
  }
  const [goal] = work.kind === "sprint" && work.origin === "goal" ? listWork(store, { kind: "goal", limit: 1 }) : [];
  const place = (goal && seats.get(goal.id)?.place) ?? (["sprint", "goal"].includes(work.kind) ? home() : undefined);
  return place && { card, place, stamp: 0 };
}

function itemsOf(work: Work): string[] {
  if (work.kind === "sprint") return work.requirements.flatMap(({ item }) => item ?? []);
  return work.kind === "request" && work.item ? [work.item] : [];
}

/** A sprint reports where its first item came from. Whoever asked for another is told what became of theirs. */
function tellItems({ team, send }: Announcer, { work }: Change, host: Seat): void {
  if (work.kind !== "sprint") return;
  const { seats } = memoryOf(team.runtime.store);
  for (const id of itemsOf(work)) {
    const seat = seats.get(id);
    if (!seat || seat.card === host.card || seat.card === `card/${work.id}/next`) continue;
    const key = `item/${work.id}/${host.stamp}/${id}`;
    send("progress", key, cardPost(id, seat, true));
    if (isClosed(work) && (seat.place.user !== host.place.user || seat.place.channel !== host.place.channel))
      send("replies", key, { ...cardPost(id, seat, false), name: key, under: seat.card, ping: true });
  }
}

/**
 * Twice the cap that stopped it, or the one that the estimate calls for. The day's cap and the token bound are in the
 * config, where no button reaches.
 */
function higherCap({ standing: { cause, reason } }: Change): number | undefined {
  const [, reached] = /the (?:request|sprint|review) cap of <?\$([\d.]*\d)/.exec(reason) ?? [];
  const [, needed = 0] = /--cap ([\d.]*\d)/.exec(reason) ?? [];
  return cause === "cap" && reached ? Math.max(Math.ceil(Number(reached) * 200) / 100, Number(needed), 1) : undefined;
}
