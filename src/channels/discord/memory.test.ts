import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../../../test/support/git.ts";
import { openStore } from "../../store/database.ts";
import { memoryOf } from "./memory.ts";

test("a message whose record is cut short is left wholly unrecorded, so that a retry finds it", () => {
  const store = openStore(join(tempDir(), "tightship.db"));
  onTestFinished(() => store.close());
  store.run(
    "CREATE TRIGGER cut BEFORE INSERT ON memos WHEN new.key LIKE '%/sent/%' BEGIN SELECT raise(ABORT, 'cut'); END",
  );
  const memory = memoryOf(store);
  expect(() => memory.record("card", { bot: "B", channel: "1", guild: false, id: "2", digest: "" })).toThrow(/cut/);
  expect(memory.topics.get("2")).toBeUndefined();
});
