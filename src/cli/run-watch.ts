import type { Update } from "../coordinator/updates.ts";
import { UsageError } from "../errors.ts";
import { readStore } from "../store/database.ts";
import { findWork } from "../store/work.ts";
import { type Watched, watchWriter } from "../ui/live/watch-writer.ts";
import { oneLine } from "../ui/text.ts";
import { summarizeWork } from "../ui/work-summary.ts";
import { openDisplay } from "./display.ts";
import type { Invocation } from "./invocation.ts";
import { untilSignal } from "./signals.ts";

/** Shows all that the workspace's writer does, until it ends or the owner leaves. Leaving stops no work. */
export async function runWatch(invocation: Invocation): Promise<void> {
  const writer = await watchWriter(invocation.workspace);
  if (!writer) throw new UsageError("Nothing is running in this workspace. Start the daemon with: tightship start");
  const { pid, daemon } = writer.hello;
  invocation.say(`Watching ${daemon ? "the daemon" : "a command"}, process ${pid}. Ctrl-C leaves it running.`);
  const readerGone = new Promise((resolve) => process.stdout.once("error", resolve));
  const close = invocation.json ? streamEvents(writer) : await showEvents(invocation, writer);
  const left = await untilSignal(Promise.race([writer.closed, readerGone]));
  writer.close();
  await close();
  invocation.say(left ? "The team goes on. Look again with: tightship watch" : "Tightship has stopped.");
}

function streamEvents(writer: Watched): () => Promise<void> {
  writer.subscribe((update) => process.stdout.write(`${JSON.stringify({ at: new Date(), ...update })}\n`));
  return async () => {};
}

async function showEvents(invocation: Invocation, writer: Watched): Promise<() => Promise<void>> {
  const { active } = writer.hello;
  const store = readStore(invocation.workspace.databaseFile);
  const idle = 'Nothing is running. Give the team work with: tightship do "TASK"';
  const display = await openDisplay(invocation, { active, idle });
  let current = "";

  /** Several pieces of work may run at once, so each run of lines is headed by the one that it is about. */
  function head({ type, work }: Update): void {
    const row = (type === "job_ended" || type === "settled") && findWork(store, work);
    if (!row) return;
    if (work !== current) display.say(`\n${work}  ${oneLine(row.title, 72)}`);
    current = work;
    if (type !== "settled" || row.status === "running") return;
    const { status, reason, next } = summarizeWork(store, row, []);
    display.say(`${status === "completed" ? "✓" : "!"} ${status}. ${oneLine(reason, 200)}`.trimEnd());
    if (next) display.say(`  Next: ${next}`);
  }

  writer.subscribe((update) => {
    head(update);
    display.take(update);
  });
  display.show();
  return async () => {
    writer.subscribe(() => {});
    await display.close();
    store.close();
  };
}
