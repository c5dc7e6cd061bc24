import { z } from "zod";
import { argumentsId, resultId } from "../../../context/compaction-stubs.ts";
import type { Exchange } from "../conversation.ts";
import { defineTool, FILE_PAGE, pageLength, position } from "./tool.ts";

export const recall = defineTool({
  description: "Open masked or clipped text, from character `offset`.",
  input: z.object({ id: z.string(), offset: position }),
  page: FILE_PAGE,
  async run({ id, offset = 0 }, { step, conversation }) {
    const exchange = conversation.exchanges[Number(id.slice(1)) - 1];
    const { records = {} } = step.task;
    const text = Object.hasOwn(records, id) ? records[id] : exchange && textNamed(id, exchange);
    if (text === undefined) throw new Error(`Nothing has the id ${id}. A stub gives its id, such as r12.`);
    if (offset >= text.length) throw new Error(`${id} has only ${text.length} characters.`);
    const end = offset + pageLength(step, FILE_PAGE);
    return text.slice(offset, end) + (end < text.length ? `\n[recall ${id} with offset ${end} for the rest]` : "");
  },
});

function textNamed(id: string, { number, call, result }: Exchange): string | undefined {
  if (id === resultId(number)) return result?.full ?? result?.text;
  if (id !== argumentsId(number)) return undefined;
  return Object.entries(call.input ?? {})
    .map(([name, value]) => `${name}:\n${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join("\n");
}
