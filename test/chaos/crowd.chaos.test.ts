import { expect, test } from "vitest";
import { until } from "../support/processes.ts";
import { smallProject } from "../support/small-project.ts";

const COMMANDS = 50;

test.for(["no daemon", "a daemon"])("50 commands at once lose no update, with %s", { timeout: 0 }, async (writer) => {
  const project = await smallProject({}, { config: { sprint: { start_mode: "manual_daily" } } });
  const daemon = writer === "a daemon" ? project.start("run") : undefined;
  if (daemon) await until(() => daemon.output.stdout.includes("Started for"));
  const add = (title) => project.run("backlog", "add", title, "--json");
  const { id } = (await add("Contested")).json;

  // The last two change different fields of one row.
  const titles = Array.from({ length: COMMANDS - 2 }, (_, index) => `Write chapter ${index}`);
  const results = await Promise.all([
    ...titles.map(add),
    project.run("backlog", "rank", id, "7"),
    project.run("backlog", "drop", id),
  ]);

  expect(results.filter(({ code }) => code !== 0).map(({ stderr }) => stderr)).toEqual([]);
  const { items } = (await project.run("backlog", "list", "--all", "--limit", "100", "--json")).json;
  expect(Object.fromEntries(items.map((item) => [item.title, item.id]))).toEqual({
    Contested: id,
    ...Object.fromEntries(titles.map((title, index) => [title, results[index].json.id])),
  });
  expect(items).toHaveLength(titles.length + 1);
  expect(items.find((item) => item.id === id)).toMatchObject({ priority_rank: 7, status: "dropped" });
  expect(project.query("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
});
