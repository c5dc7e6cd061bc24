import type { Client } from "../coordinator/client.ts";
import type { Update } from "../coordinator/updates.ts";
import { oneLine, plain } from "../ui/text.ts";
import { jobLine, outcomeText } from "../ui/work-text.ts";
import { viewJob, type WorkView } from "../ui/work-view.ts";
import type { Invocation } from "./invocation.ts";

export interface Progress {
  /** Names the work to show. Updates that came before this are shown now. */
  show(work: WorkView, notes: readonly string[]): void;
  awaitConfirmation(work: WorkView): void;
  end(): Promise<void> | void;
}

/** One line for each job that ends. */
export function startProgress(invocation: Invocation, client: Client): Progress {
  const early: Update[] = [];
  let hear = (update: Update) => void early.push(update);
  client.subscribe((update) => hear(update));
  return {
    show(work, notes) {
      invocation.say([`${work.id}  ${oneLine(work.title, 72)}`, ...notes.map(plain), ""].join("\n"));
      hear = (update) => {
        const ours =
          update.work === work.id || update.work === "" || (work.kind === "goal" && update.work.startsWith("s-"));
        if (ours && update.type === "job_ended")
          invocation.say(jobLine(viewJob(update.job, update.spend), invocation.width, update.work.startsWith("s-")));
        if (ours && update.type === "notice") invocation.say(`! ${oneLine(update.text, 400)}`);
      };
      for (const update of early.splice(0)) hear(update);
    },
    awaitConfirmation: (work) => invocation.say(`\n${outcomeText(work)}\nWaiting for that, from another terminal.\n`),
    end() {
      hear = () => {};
    },
  };
}
