import type { Block } from "../protocol.ts";

/**
 * The first tool call that has no result, or result that has no call. Results are due `first`, before anything else
 * follows the model's turn; or in the `next_turn`; or just `later`.
 */
export function findUnpaired(blocks: Block[], due: "first" | "next_turn" | "later"): Block | undefined {
  const open: Block[] = [];
  for (const [index, block] of blocks.entries()) {
    if (block.kind === "result") {
      const call = open.findIndex(({ id }) => id === block.id);
      if (call < 0) return block;
      open.splice(call, 1);
      continue;
    }
    const isOverdue = block.role === "model" ? due !== "later" && blocks[index - 1]?.role !== "model" : due === "first";
    if (isOverdue && open[0]) return open[0];
    if (block.kind === "call") open.push(block);
  }
  return open[0];
}
