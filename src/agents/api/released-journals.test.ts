import { expect, it } from "vitest";
import { z } from "zod";
import { agentSession } from "../../../test/support/agent-host.ts";
import { submit } from "../../scripted/by-step.ts";
import journals from "./released-journals.json" with { type: "json" };

// The first release wrote these, for a step that an outage stopped after one turn.
it.each(Object.entries(journals))("%s goes on from a released journal, with its reasoning", async (model, journal) => {
  const { run, server, entries } = await agentSession({ model, effort: "medium", script: [submit()] });
  entries.push(...journal);
  await run({ tools: [], schema: z.object({ summary: z.string().max(5000) }) });

  expect(entries.map(({ api }) => api)).toEqual(["open", "response", "result", "response", "result"]);
  const [{ body, text }] = server.calls;
  expect(text).toMatch(/Nearly\..*outcome is wrong/s);
  const signature = /(?:[sS]ignature|EncryptedContent)":"([^"]+)/.exec(JSON.stringify(journal))?.[1];
  expect(JSON.stringify(body)).toContain(signature ?? "Look first.");
});
