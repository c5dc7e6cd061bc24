import type { Adapter, Run } from "./adapter.ts";
import type { Entry } from "./session.ts";

/** Journals the worktree's snapshots while a CLI runs, for the job that takes over after a crash. */
export async function keepFiles(o: Pick<Run, "task" | "host"> & { adapter: Adapter; append(entry: Entry): unknown }) {
  const { worktree } = o.host;
  if (!worktree || o.task.access === "read") return { keepSoon() {}, async keepNow() {} };
  let kept = await worktree.snapshot();
  let queue = Promise.resolve();
  let waiting = false;

  const keep = async () => {
    waiting = false;
    const tree = await worktree.snapshot();
    if (tree !== kept) await o.append({ cli: "tree", tree });
    kept = tree;
  };

  return {
    /** The CLI does not wait, so git may lose a file that it is reading. The next snapshot makes up for that. */
    keepSoon() {
      if (!waiting) queue = queue.then(keep).catch(() => {});
      waiting = true;
    },
    /** For when the CLI has ended. */
    async keepNow() {
      await queue;
      await o.adapter.sweep?.(worktree);
      await keep();
    },
  };
}
