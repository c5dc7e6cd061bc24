import { join } from "node:path";
import { readNote, writeWhole } from "../../repo/disk.ts";
import { inTurn } from "../../repo/in-turn.ts";
import { cleanUp } from "../../steps/clean-up.ts";
import type { Machine } from "./machine.ts";

export type Leftovers = Awaited<ReturnType<typeof openLeftovers>>;

/** The work that has worktrees or sessions on this machine. They go when the coordinator says that it is at rest. */
export async function openLeftovers({ workspace, env }: Machine) {
  const note = join(workspace.stateDir, "works.json");
  const works = new Map(await readNote<[string, "in_use" | "sessions"][]>(note));
  const save = () => writeWhole(note, JSON.stringify([...works]));

  return {
    works: () => [...works.keys()],
    /** Also waits for a clean-up that has begun. */
    use: (work: string) =>
      inTurn(note, async () => {
        if (works.get(work) === "in_use") return;
        works.set(work, "in_use");
        await save();
      }),
    clear: ({ work, final }: { work: string; final: boolean }, isRunning: () => boolean) =>
      inTurn(note, async () => {
        if (isRunning() || !works.has(work) || (works.get(work) === "sessions" && !final)) return;
        await cleanUp({ workspace, env, work, final });
        if (final) works.delete(work);
        else works.set(work, "sessions");
        await save();
      }),
  };
}
