import type { Agent, AgentHost } from "../agents/agent.ts";
import type { Workspace } from "../config/workspace.ts";
import type { Lineup } from "../cost/choose-model.ts";
import type { Model } from "../cost/model.ts";
import type { Gate } from "../workflow/evidence.ts";
import type { Job } from "../workflow/job.ts";
import type { JobEvent, Target } from "../workflow/work.ts";
import type { OwnerFiles } from "./owner-files.ts";

/** All that running one job takes, as plain data. */
export interface JobOrder {
  job: Job;
  work: { id: string; target: Target; detected: Gate[]; byProducts: string[]; lineup: Omit<Lineup, "config"> };
  /** For a job that calls a model. */
  agent?: { model: Model; summarizer: Model; session: string; attribution: string };
}

/** Texts that one job of a work leaves for others, being too large for its state. `shelve` takes them as a JSON object. */
interface Shelf {
  shelve(json: string): Promise<void>;
  shelved(name: string): Promise<unknown>;
}

/** The job's only way to the coordinator. `config` has the work's options applied. */
export interface JobHost extends Pick<AgentHost, "config" | "env" | "journal" | "budget" | "report" | "signal"> {
  /** That of the machine which runs the job. The owner's files come through `files`. */
  workspace: Workspace;
  files: OwnerFiles & Shelf;
  /** Waits for a machine to take the job. Its timeout starts afresh when one has. */
  queued<Value>(taken: Promise<Value>): Promise<Value>;
  /** An agent of the embedding program's, in place of the built-in one for that model. */
  agentFor?(model: Model): Agent | undefined;
}

/** A failure is an event too. Only an abort that is not a timeout is thrown. */
export type RunJob = (order: JobOrder, host: JobHost) => Promise<JobEvent & { retryAfterMs?: number }>;
