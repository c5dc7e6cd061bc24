import type { Config } from "../../config/schema.ts";
import type { Update } from "../../coordinator/updates.ts";
import type { Store } from "../../store/database.ts";
import { runningJobs } from "../../store/jobs.ts";
import { findWork } from "../../store/work.ts";
import { oneLine } from "../text.ts";
import { type FeedEntry, type Happening, happeningOf, whoRuns } from "./feed.ts";
import { readLiveWork, type StoredPart } from "./live-work.ts";

/** A running job, and what it is doing. */
export interface LiveAgent {
  job: string;
  who: string;
  step: string;
  todo: number | null;
  model: string | null;
  since: number;
  action: Happening | null;
}

export interface LiveWork extends Omit<StoredPart, "running"> {
  agents: LiveAgent[];
  /** Since this view began to watch. */
  seen: { tools: number; files: number };
}

/** What every live display draws. All its text is on one line, and free of terminal escapes. */
export interface LiveView {
  works: LiveWork[];
  /** Oldest first. */
  feed: FeedEntry[];
}

export interface Live {
  /** Costs the same whatever has gone before, and never reads the store. */
  take(update: Update): void;
  /** Starts again from what a writer says that it is running. */
  reset(active: readonly string[]): void;
  active(): string[];
  /** Reads again only the work that has changed since the last look. */
  view(): LiveView;
}

export function createLive(source: { read<Value>(query: (store: Store) => Value): Value; config(): Config }): Live {
  const works = new Map<string, { stored?: StoredPart; seen: LiveWork["seen"] }>();
  const jobs = new Map<string, Pick<LiveAgent, "who" | "since" | "action">>();
  const feed: FeedEntry[] = [];
  let entries = 0;

  function touch(id: string): void {
    works.set(id, { seen: works.get(id)?.seen ?? { tools: 0, files: 0 } });
  }

  function record(update: Update): void {
    const happening = happeningOf(update);
    if (!happening) return;
    const job = update.type === "activity" ? jobs.get(update.job) : undefined;
    if (job) job.action = happening;
    const seen = works.get(update.work)?.seen;
    if (seen && update.type === "activity" && update.activity.type === "tool") seen.tools++;
    if (seen && happening.kind === "file") seen.files++;
    const who = update.type === "job_ended" ? whoRuns(update.job) : (job?.who ?? "");
    feed.push({ ...happening, number: ++entries, at: Date.now(), work: update.work, who });
    feed.splice(0, feed.length - source.config().progress_display.max_activity_lines);
  }

  function liveWork({ running, ...stored }: StoredPart, seen: LiveWork["seen"]): LiveWork {
    const agents = running.map((job) => ({
      ...{ job: job.id, step: oneLine(job.name, 60), todo: job.todo, model: job.model && oneLine(job.model, 60) },
      ...(jobs.get(job.id) ?? { who: whoRuns(job), since: job.started_at, action: null }),
    }));
    return { ...stored, agents, seen: { ...seen } };
  }

  return {
    take(update) {
      record(update);
      const { type, work } = update;
      if (type === "job_started")
        jobs.set(update.job.id, { who: whoRuns(update.job), since: Date.now(), action: null });
      if (type === "job_ended") jobs.delete(update.job.id);
      if (type === "settled") works.delete(work);
      if (type === "settings") for (const id of works.keys()) touch(id);
      if (type === "changed" || type === "job_started") touch(work);
      if ((type === "spent" || type === "job_ended") && works.has(work)) touch(work);
    },
    reset(active) {
      works.clear();
      jobs.clear();
      for (const id of active) touch(id);
      for (const job of source.read(runningJobs).filter(({ work }) => works.has(work)))
        jobs.set(job.id, { who: whoRuns(job), since: job.started_at, action: null });
    },
    active: () => [...works.keys()],
    view() {
      const shown = [...works].flatMap(([id, entry]) => {
        entry.stored ??= source.read((store) => {
          const row = findWork(store, id);
          return row && readLiveWork(store, row, source.config());
        });
        return entry.stored ? [liveWork(entry.stored, entry.seen)] : [];
      });
      return { works: shown, feed: [...feed] };
    },
  };
}
