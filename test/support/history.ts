import { join } from "node:path";
import { newItem } from "../../src/coordinator/backlog-accounts.ts";
import { saveItem } from "../../src/store/backlog.ts";
import { openStore } from "../../src/store/database.ts";
import { loadWork, saveWork } from "../../src/store/work.ts";
import { standingOf } from "../../src/workflow/machines.ts";

const YEAR_MS = 365 * 86_400_000;

/**
 * Runs one real request in the project, then copies it, with its jobs and ledger rows, to make a year of `count`
 * requests. A tenth as many items are added to the backlog, as done.
 */
export async function fillHistory(project, count) {
  const { id } = (await project.do("Greet the world")).json;
  const store = openStore(join(project.root, ".teams_runtime", "tightship.db"));
  const work = loadWork(store, id);
  const copy = (table, changed) => {
    const columns = store.all(`SELECT name FROM pragma_table_info('${table}') WHERE NOT pk`).map(({ name }) => name);
    return `INSERT INTO ${table} (${columns}) SELECT ${columns.map((name) => changed[name] ?? name)} FROM ${table} WHERE work = '${id}'`;
  };
  const copies = [
    copy("jobs", { id: "@id || id", work: "@id", started_at: "@at" }),
    copy("ledger", { job: "@id || job", work: "@id", at: "@at", day: "date(@at / 1000, 'unixepoch')" }),
  ];
  store.transaction(() => {
    for (let number = 1; number < count; number++) {
      const row = { id: `r-${number}`, at: Math.round(Date.now() - YEAR_MS * (1 - number / count)) };
      saveWork(store, { ...work, id: row.id }, standingOf(work), { type: "created" }, row.at);
      for (const sql of copies) store.run(sql, row);
      if (number % 10 === 0) saveItem(store, newItem(store, `Item ${number}`, { status: "done" }, row.at));
    }
  });
  store.close();
  return work;
}
