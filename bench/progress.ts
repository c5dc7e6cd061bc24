import { join } from "node:path";
import { configSchema } from "../src/config/schema.ts";
import { readStore } from "../src/store/database.ts";
import { jobsOfWork } from "../src/store/jobs.ts";
import { createLive } from "../src/ui/live/live.ts";
import { frameOf } from "../src/ui/terminal/frame.tsx";
import { smallProject } from "../test/support/small-project.ts";
import { type Figure, timeOf } from "./figure.ts";

/**
 * 1,000 updates of a real request, from four agents in turn: messages of 400 characters, tool uses and settled calls.
 * The time includes reading the view once afterwards. The baseline is AutoSquad's own bar for 1,000 messages.
 */
export async function run(): Promise<Figure[]> {
  const project = await smallProject();
  const { id: work, spend } = (await project.do("Greet the world")).json;
  const store = readStore(join(project.root, ".teams_runtime", "tightship.db"));
  const config = configSchema.parse({});
  const live = createLive({ read: (query) => query(store), config: () => config });
  const jobs = jobsOfWork(store, work).filter(({ role }) => role !== null);
  for (const job of jobs) live.take({ type: "job_started", work, job });
  const updates = Array.from({ length: 1_000 }, (_, index) => {
    const text = { type: "text", text: `Message ${index}. `.padEnd(400, "Some more words. ") };
    const activity = index % 2 ? text : { type: "tool", tool: "edit", target: `src/file-${index}.ts` };
    return index % 10 === 0
      ? { type: "spent", work, spend }
      : { type: "activity", work, job: jobs[index % 4].id, activity };
  });
  const intake = await timeOf(() => {
    for (const update of updates) live.take(update);
    live.view();
  });
  const drawing = { columns: 80, rows: 22, now: Date.now(), tick: 0, settings: config.progress_display };
  const frame = await timeOf(() => frameOf(live.view(), drawing), 30);
  store.close();
  return [
    { name: "Taking in 1,000 progress events", value: intake, unit: "ms", baseline: 1_000, target: { atMost: 50 } },
    { name: "Drawing one 80x24 frame", value: frame, unit: "ms" },
  ];
}
