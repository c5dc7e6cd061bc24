import { messageOf } from "../errors.ts";
import { listItems, READY, saveItem } from "../store/backlog.ts";
import { findWork, listWork, loadWork } from "../store/work.ts";
import { startsAfresh } from "../workflow/pipeline.ts";
import { isClosed } from "../workflow/sprint.ts";
import { discover } from "./findings.ts";
import { pursueGoal } from "./goal-commands.ts";
import type { Daemon, Team } from "./handlers.ts";
import { continueWork } from "./resume.ts";
import { DAY_MS, sweep } from "./retention.ts";
import { nextSlot, nextTimeOfDay } from "./slots.ts";
import { latestSprint, launchSprint, openSprint } from "./sprint-start.ts";
import { findTarget } from "./target.ts";

/** Items often arrive together, and one sprint's kickoff serves them all. */
const GATHER_MS = 3_000;
const RETRY_AFTER_MS = { outage: 15 * 60_000, quota: 60 * 60_000 };

/**
 * Starts the work that nobody asked for just now: a goal's next sprint and, in the daemon, scheduled sprints, discovery
 * and the resumption of paused work. Updates and timers wake it, and its duties run one at a time.
 */
export function startDirector(team: Team): { busy(): boolean; close(): Promise<void> } {
  const { runtime, daemon } = team;
  const { store, clock } = runtime;
  const timers = new Map<string, () => void>();
  const queued = new Set<string>();
  let duties = Promise.resolve();
  let pending = 0;
  let closed = false;

  function perform(name: string, duty: () => Promise<unknown>): void {
    if (closed || queued.has(name)) return;
    queued.add(name);
    pending++;
    duties = duties
      .then(() => queued.delete(name) && !closed && duty())
      .catch((error) =>
        runtime.publish({ type: "notice", kind: "error", work: "", text: `${name}: ${messageOf(error)}` }),
      )
      .then(() => {
        if (--pending === 0) runtime.publish({ type: "idle", work: "" });
      });
  }

  function performAt(name: string, time: number, duty: () => Promise<unknown>): void {
    timers.get(name)?.();
    if (closed) return;
    timers.set(
      name,
      clock.at(time, () => {
        timers.delete(name);
        perform(name, duty);
      }),
    );
  }

  async function considerSprint(daemon: Daemon, atSlot: boolean): Promise<void> {
    const { options, cwd } = daemon;
    const { sprint: settings } = (await runtime.settings()).config;
    const last = latestSprint(store);
    if (settings.start_mode !== "auto" || (last && !isClosed(last)) || listItems(store, READY, 1).length === 0) return;
    if (settings.mode === "rolling") {
      const due = last ? (findWork(store, last.id)?.updated_at ?? 0) + settings.interval_minutes * 60_000 : 0;
      if (due > clock.now()) return performAt("The rolling sprint", due, () => considerSprint(daemon, true));
      // After the owner has stopped a sprint, its items wait for a slot, or they would start again at once.
    } else if (!atSlot && (settings.mode === "wall_clock" || last?.stopped)) return;
    await launchSprint(team, {
      origin: "scheduled",
      milestone: "",
      brief: "",
      requirements: [],
      attachments: [],
      yes: true,
      cwd,
      options,
    });
  }

  async function planSlot(daemon: Daemon): Promise<void> {
    const { interval_minutes, timezone } = (await runtime.settings()).config.sprint;
    performAt("The slot", nextSlot(clock.now(), interval_minutes, timezone), async () => {
      await planSlot(daemon);
      if ((await runtime.settings()).config.sprint.start_mode !== "auto") return;
      await reconsiderBlocked(daemon);
      await retryKickoff(daemon);
      await considerSprint(daemon, true);
      if (team.scheduler.active().length === 0) await discover(team, daemon.options);
    });
  }

  /** A blocked item gets one more try when the owner's branch has a new commit. */
  async function reconsiderBlocked({ cwd }: Daemon): Promise<void> {
    if (!listItems(store, ["blocked"]).some((item) => item.blocked_at !== null)) return;
    const { target } = await findTarget(runtime.workspace, cwd, (await runtime.settings()).env);
    const changed = listItems(store, ["blocked"]).filter(
      (item) => item.blocked_at !== null && item.blocked_at !== target.base,
    );
    for (const item of changed) saveItem(store, { ...item, status: "carried_over", blocked_at: null }, clock.now());
    if (changed.length > 0) runtime.publish({ type: "backlog", work: "" });
  }

  /** A sprint that could not begin tries again: its baseline at every slot, which is free, and its plan after a new commit. */
  async function retryKickoff({ cwd }: Daemon): Promise<void> {
    const sprint = openSprint(store);
    if (sprint?.origin !== "scheduled" || sprint.halted || !startsAfresh(sprint)) return;
    const { target } = await findTarget(runtime.workspace, cwd, (await runtime.settings()).env);
    const moved = target.baseBranch === sprint.target.baseBranch && target.base !== sprint.ownerCommit;
    if (sprint.baseline.blocked || moved) await continueWork(team, sprint, { options: {} });
  }

  /** Trying again at a cap costs nothing, and succeeds if it was the day's. */
  async function planResume(id: string): Promise<void> {
    const row = findWork(store, id);
    const { timezone } = (await runtime.settings()).config.sprint;
    const wait =
      row?.cause === "outage" || row?.cause === "quota" ? row.updated_at + RETRY_AFTER_MS[row.cause] : undefined;
    const standing = row?.kind === "sprint" || row?.kind === "goal";
    const time = row?.cause === "cap" && standing ? nextTimeOfDay(row.updated_at, "00:00", timezone) : wait;
    if (time === undefined) return;
    performAt(`Resuming ${id}`, time, async () => {
      const work = loadWork(store, id);
      if (findWork(store, id)?.cause === row?.cause && !work.halted)
        await continueWork(team, work, { options: {}, automatic: true });
    });
  }

  const gather = (daemon: Daemon) => {
    if (!timers.has("The next sprint"))
      performAt("The next sprint", clock.now() + GATHER_MS, () => considerSprint(daemon, false));
  };
  const unsubscribe = runtime.subscribe(({ type, work }) => {
    const planned = /^[sg]-/.test(work);
    if (planned && (type === "settled" || type === "changed")) perform("The goal", () => pursueGoal(team));
    if (!daemon) return;
    if (type === "settled") perform(`Looking at ${work}`, () => planResume(work));
    if (type === "backlog" || (type === "settled" && (planned || work.startsWith("d-")))) gather(daemon);
    if (type === "settings") perform("The schedule", () => planSlot(daemon).then(() => gather(daemon)));
  });

  const tidy = async () => {
    if (daemon) performAt("Retention", clock.now() + DAY_MS, tidy);
    await sweep(team);
  };
  perform("Retention", tidy);

  if (daemon) {
    for (const { id } of listWork(store, { statuses: ["running"] })) team.scheduler.adopt(id);
    for (const { id, kind, updated_at } of listWork(store, { statuses: ["blocked"] })) {
      // The owner may have given up on a request that stopped long ago, and would not expect to pay for it now.
      if (kind === "sprint" || kind === "goal" || updated_at > clock.now() - DAY_MS)
        perform(`Looking at ${id}`, () => planResume(id));
    }
    perform("The goal", () => pursueGoal(team));
    perform("The schedule", () => planSlot(daemon));
    gather(daemon);
  }

  return {
    busy: () => pending > 0,
    async close() {
      closed = true;
      unsubscribe();
      for (const cancel of timers.values()) cancel();
      await duties;
    },
  };
}
