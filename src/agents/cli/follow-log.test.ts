import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { tempDir } from "../../../test/support/git.ts";
import { followLog } from "./follow-log.ts";
import { readChatLog } from "./gemini/chat-log.ts";

it("gives each call once, however the log's bytes arrive", async () => {
  const file = join(tempDir(), "log");
  const ids = fc.array(fc.constantFrom("a", "é", "日本"));
  const property = fc.property(ids, fc.integer({ min: 1, max: 60 }), (written, size) => {
    const bytes = Buffer.from(written.map((id) => `${JSON.stringify({ type: "gemini", id, tokens: {} })}\n`).join(""));
    writeFileSync(file, "");
    const newCalls = followLog({ log: { find: () => file, read: readChatLog } }, {});
    const keys = [];
    for (let at = 0; at < bytes.length; at += size) {
      appendFileSync(file, bytes.subarray(at, at + size));
      keys.push(...newCalls("s").map(({ key }) => key));
    }
    expect(keys).toEqual([...new Set(written)]);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
