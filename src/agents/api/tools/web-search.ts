import { z } from "zod";
import { sizeOf } from "../../../context/tokens.ts";
import { type FailureCause, JobError } from "../../../workflow/failure.ts";
import { openClient } from "../client.ts";
import { userMessage } from "../messages.ts";
import { textOf } from "../reply.ts";
import { defineTool } from "./tool.ts";

const INSTRUCTIONS = "Search the web once, and answer from what you find. Be brief and exact, and name your sources.";
/** A provider bills the pages that it finds as input, up to this. */
const MOST_FOUND_TOKENS = 128_000;
const PROVIDER_FAILURES: FailureCause[] = ["rejected", "context", "auth", "quota", "outage"];

/**
 * The provider's search runs in a call of its own. That call has a worst case that can be reserved, and the pages that
 * it finds are not carried through the rest of the step.
 */
export const webSearch = defineTool({
  description: "Answer a question from the web, with sources.",
  input: z.object({ query: z.string().trim().min(1) }),
  async run({ query }, { step: { task, host } }) {
    const client = await openClient({ ...task, model: { ...task.model, effort: "low" }, maxOutputTokens: 4000, host });
    try {
      const { parts, sources } = await client.call({
        purpose: "work",
        prompt: [{ role: "system", content: INSTRUCTIONS }, userMessage(query)],
        tools: client.dialect.search ? [client.dialect.search.tool] : [],
        inputTokens: sizeOf(INSTRUCTIONS + query).most + MOST_FOUND_TOKENS,
      });
      return [textOf(parts), ...sources].join("\n");
    } catch (error) {
      // An account may have no search, or no quota for it. If the model is out of reach too, its next call says so.
      const refused = error instanceof JobError && PROVIDER_FAILURES.includes(error.failure.cause);
      throw refused ? new Error(`Web search is not available. ${error.message}`) : error;
    }
  },
});
