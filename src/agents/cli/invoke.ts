import { randomUUID } from "node:crypto";
import type { FailureCause } from "../../workflow/failure.ts";
import type { CallFacts } from "../agent.ts";
import type { Adapter, Run } from "./adapter.ts";
import { cliFailure } from "./failure.ts";
import { keepFiles } from "./keep-files.ts";
import { createMeter } from "./meter.ts";
import { runProcess } from "./run-process.ts";
import type { Entry, Progress } from "./session.ts";
import { watch } from "./watch.ts";

/** How a CLI fails when it no longer has a session, or the provider no longer takes it. */
const SESSION_FAULTS: FailureCause[] = ["setup", "rejected", "context"];

interface Invocation extends Omit<Run, "cwd" | "temp"> {
  adapter: Adapter;
  terms: string;
  purpose: CallFacts["purpose"];
  progress: Progress;
  append(...entries: Entry[]): Promise<void>;
}

/** Runs one process, and journals its answer or that its session is lost. Whatever happens, it is billed. */
export async function invoke(o: Invocation): Promise<void> {
  const { adapter, task, host, resume, append } = o;
  if (resume !== undefined && adapter.log && !adapter.log.find(resume, host)) return append({ cli: "lost" });

  const id = randomUUID();
  const stopper = new AbortController();
  const stop = (reason: unknown) => stopper.abort(reason);
  const meter = createMeter({ task, budget: host.budget, run: id, purpose: o.purpose });
  const files = await keepFiles(o);
  const earlierCalls = o.progress.calls;
  const { seen, handle } = watch({
    task,
    host,
    meter,
    earlierCalls,
    append,
    stop,
    filesMayHaveChanged: files.keepSoon,
  });
  const faults: unknown[] = [];
  let handled = Promise.resolve();

  await append({ cli: "run", id, job: task.job, terms: o.terms, resumes: resume !== undefined });
  const { exit, thrown } = await runProcess(adapter, {
    ...o,
    signal: AbortSignal.any([host.signal, stopper.signal]),
    onEvent(event) {
      handled = handled
        .then(() => handle(event))
        .catch((error) => {
          faults.push(error);
          stop(error);
        });
    },
  }).then(
    (exit) => ({ exit, thrown: undefined }),
    (thrown: unknown) => ({ exit: undefined, thrown }),
  );
  await handled;

  const { answer, failed } = seen;
  const failure = exit && cliFailure({ cli: adapter.cli, model: task.model.id, exit, failed });
  try {
    const ended = answer || (failure?.lastCall === "declined" && seen.totals);
    const refused = !ended && exit?.started && failure?.lastCall === "refused";
    const brokenOff = !ended && !refused && (seen.calling || (exit?.started && failed));
    // For a call that broke off, claude's totals hold a guess.
    const hadRest = !brokenOff && (await meter.recordRest(seen.totals?.models ?? {}));
    if (refused) await meter.recordWithout("rejected");
    if (brokenOff || (ended && seen.calls === 0 && !hadRest)) await meter.recordWithout("unmeasured");
    await files.keepNow();
    if (faults.length > 0) throw faults[0];
    await append({ cli: "end" }, ...(answer ? [{ cli: "answer", submitted: answer.submitted } as const] : []));
  } finally {
    host.signal.throwIfAborted();
  }
  if (answer) return;
  if (!failure) throw thrown;

  const { cause } = failure.error.failure;
  const neverResumed = resume !== undefined && seen.calls === 0 && SESSION_FAULTS.includes(cause);
  if (neverResumed || cause === "context") await append({ cli: "lost" });
  if (!neverResumed) throw failure.error;
}
