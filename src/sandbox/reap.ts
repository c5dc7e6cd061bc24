import type { Workspace } from "../config/workspace.ts";
import { endTree, processTree } from "./process-tree.ts";
import { listRecords } from "./record.ts";

/** Ends the processes that a killed runtime left. Only the holder of the workspace lock may call it, at its start. */
export async function reapLeftovers(workspace: Workspace): Promise<void> {
  await Promise.all(
    listRecords(workspace).map(async (record) => {
      await endTree(processTree(record.marker));
      record.remove();
    }),
  );
}
