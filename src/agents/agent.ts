import type { z } from "zod";
import type { Config } from "../config/schema.ts";
import type { Model } from "../cost/model.ts";
import type { Usage } from "../cost/usage.ts";
import type { Readable } from "../repo/review-tree.ts";
import type { Worktree } from "../repo/worktree.ts";
import type { Shell } from "../sandbox/shell.ts";
import type { Activity } from "../workflow/activity.ts";
import type { ToolName } from "../workflow/vocabulary.ts";

/**
 * Runs one step to a valid result, or throws a `JobError`. It never retries a failed call: the coordinator runs the
 * job again, and the agent takes up its session's journal where that ends.
 */
export type Agent = <Result>(task: AgentTask<Result>, host: AgentHost) => Promise<Result>;

export interface AgentTask<Result> {
  /** Tells a step that is run again, which has the same id, from the next step of the same session. */
  job: string;
  /** The values of the `x-tightship-step` and `x-tightship-work` headers. */
  step: string;
  work: string;
  model: Model;
  /** A trivial-class model, for summaries near the context window. */
  summarizer: Model;
  prompt: Prompt;
  tools: readonly ToolName[];
  /** `write` may change the worktree. `read` may not, even through `bash`. */
  access: "read" | "write";
  /** What the model is shown of the result's shape. Siblings that share a cached prefix have the same one. */
  schema: z.ZodType;
  /** Turns what the model submitted into a result, or lists what it must repair. */
  accept(submitted: unknown): { result: Result } | { problems: string[] };
  /** The output limit of each call, where the step needs less than the effort's default. */
  maxOutputTokens?: number;
  /** Texts that the prompt only shortens or names, which `recall` opens by id on the API loop. */
  records?: Readonly<Record<string, string>>;
}

/** A prompt in the order of its cache life, longest first. No part holds a time, an id or a worktree's path. */
interface Prompt {
  system: string;
  /** What sibling steps have in common, such as the diff under review. */
  shared: string;
  /** Whether another step is expected to read `shared` from the cache. */
  hasSibling: boolean;
  /** The persona and the rest of the brief. */
  own: string;
  /** Sent in place of all the above when the step continues a session that has seen them. */
  followUp?: string;
  /** A session is continued only while this stays the same. */
  scope: string;
}

export interface AgentHost {
  config: Config;
  /** The runtime's environment, with keys and base URLs. Nothing that a model runs may see it. */
  env: Readonly<Record<string, string | undefined>>;
  /** Absent for a step that has no tools. */
  worktree: Worktree | undefined;
  /** Stands in for the worktree where the API loop only lists, searches and reads. */
  sparse?(): Promise<Readable>;
  shell: Shell;
  /** A private folder outside the worktree that lasts as long as the session. */
  scratch: string;
  journal: Journal;
  budget: Budget;
  report(activity: Activity): void;
  /** Fires on cancel, stop and the step's timeout. Agents end their children, then throw its reason. */
  signal: AbortSignal;
}

/** A session's durable record, by position. Each backend owns the shape of its entries, which are JSON. */
interface Journal {
  read(): Promise<unknown[]>;
  append(...entries: unknown[]): Promise<void>;
}

export interface CallFacts {
  model: Model;
  purpose: "work" | "repair" | "summary";
  /** The tools that were offered. */
  tools: readonly string[];
}

export interface Reservation {
  id: number;
  /** What the cap can pay, which may be less than was asked for. */
  maxOutputTokens: number;
}

export type CallOutcome =
  | { kind: "measured"; usage: Usage; toolsCalled: readonly string[]; feeUsd?: number }
  /** The server refused the call, or never received it, so it cost nothing. */
  | { kind: "rejected" }
  /** The server accepted the call, and no usage came back. */
  | { kind: "unmeasured" };

export interface Budget {
  /**
   * Holds a call's worst case against the caps. It waits for others' reservations, and throws at a cap.
   * `feeUsd` is what the provider's own tools, such as web search, may cost beside the tokens.
   */
  reserve(call: CallFacts & { inputTokens: number; maxOutputTokens: number; feeUsd?: number }): Promise<Reservation>;
  /** Replaces a reservation with what happened, and appends `entries` to the journal in the same transaction. */
  settle(reservation: Reservation, outcome: CallOutcome, ...entries: unknown[]): Promise<void>;
  /** Throws if a cap is already reached. For backends that cannot reserve. */
  check(model: Model): Promise<void>;
  /** Records a call after the fact, once per `key` however often it is reported. Follow it with `check`. */
  record(call: CallFacts & { key: string; ms: number }, outcome: CallOutcome): Promise<void>;
}
