import { z } from "zod";

const entrySchema = z.discriminatedUnion("cli", [
  /** A process is about to start. `terms` is a digest of what must stay the same for a session to go on. */
  z.object({ cli: z.literal("run"), id: z.string(), job: z.string(), terms: z.string(), resumes: z.boolean() }),
  z.object({ cli: z.literal("session"), id: z.string() }),
  /** A model call has ended, and left the session with this many tokens. */
  z.object({ cli: z.literal("call"), tokens: z.number() }),
  z.object({ cli: z.literal("tree"), tree: z.string() }),
  /** The process has ended, and all its usage is in the ledger. */
  z.object({ cli: z.literal("end") }),
  z.object({ cli: z.literal("answer"), submitted: z.unknown().optional() }),
  /** The session cannot be continued. */
  z.object({ cli: z.literal("lost") }),
  /** The job ended at a limit, so if it runs again, its owner has asked for fresh limits. */
  z.object({ cli: z.literal("stop") }),
]);

export type Entry = z.infer<typeof entrySchema>;

interface Session {
  id: string;
  terms: string;
  tokens: number;
  /** The job of the last prompt that reached the model. */
  job: string | undefined;
}

/** What the journal says of the newest session, and of one job. */
export interface Progress {
  session: Session | undefined;
  /** The process that was running when the runtime died. */
  interrupted: { id: string; terms: string } | undefined;
  /** The job's files, if it has changed any. */
  tree: string | undefined;
  /** The job's newest answer, unless a model call has followed it. */
  answer: { submitted: unknown } | undefined;
  /** Counted against the job's limits. */
  calls: number;
  answers: number;
}

const START: Progress = {
  session: undefined,
  interrupted: undefined,
  tree: undefined,
  answer: undefined,
  calls: 0,
  answers: 0,
};

export function progressOf(journal: readonly unknown[], job: string): Progress {
  let now = { ...START };
  let run = { job: "", terms: "" };
  for (const raw of journal) {
    const entry = entrySchema.safeParse(raw).data;
    switch (entry?.cli) {
      case undefined:
        // The API loop went on from here, so nothing before it describes the work any more.
        now = { ...START };
        break;
      case "run":
        if (entry.job !== run.job) now = { ...START, session: now.session };
        if (!entry.resumes) now.session = undefined;
        now.interrupted = entry;
        run = entry;
        break;
      case "session":
        if (now.session?.id !== entry.id) now.session = { id: entry.id, terms: run.terms, tokens: 0, job: undefined };
        break;
      case "call":
        now.session &&= { ...now.session, tokens: entry.tokens, job: run.job };
        now.answer = undefined;
        now.calls += 1;
        break;
      case "tree":
        now.tree = entry.tree;
        break;
      case "end":
        now.interrupted = undefined;
        break;
      case "answer":
        now.answer = { submitted: entry.submitted };
        now.answers += 1;
        break;
      case "lost":
        now.session = undefined;
        break;
      case "stop":
        now = { ...now, calls: 0, answers: 0 };
        break;
    }
  }
  return run.job === job ? now : { ...START, session: now.session, interrupted: now.interrupted };
}
