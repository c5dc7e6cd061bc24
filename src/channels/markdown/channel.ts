import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { Closable, Commander } from "../../coordinator/coordinator.ts";
import { addressFile } from "../../coordinator/wire.ts";
import { messageOf } from "../../errors.ts";
import { jobsOfRole } from "../../store/jobs.ts";
import { lastChangedWork, requireWork } from "../../store/work.ts";
import { viewWork } from "../../ui/work-view.ts";
import { ROLES } from "../../workflow/vocabulary.ts";
import { backlogPages, type Pages, rolePages, workPages } from "./pages.ts";

const TEAM = new Set<string>(ROLES);
const GATHER_MS = 1_000;
const MARK = "<!-- Written by Tightship from its store. Edits here are lost. -->\n";

/** Keeps the workspace's Markdown pages up to date. They are views: nothing is ever read back from them. */
export function openMarkdown({ runtime, scheduler }: Commander): Closable {
  const { store, workspace } = runtime;
  const stale = new Map<string, () => Pages>();
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    const renders = [...stale.values()];
    stale.clear();
    for (const render of renders) {
      try {
        for (const [path, text] of Object.entries(render())) writePage(workspace.root, path, `${MARK}${text}\n`);
      } catch (error) {
        runtime.publish({
          type: "notice",
          kind: "channel",
          work: "",
          text: `A Markdown page was not written: ${messageOf(error)}`,
        });
      }
    }
  }

  function refresh(key: string, render: () => Pages): void {
    stale.set(key, render);
    timer ??= setTimeout(flush, GATHER_MS);
  }

  const refreshWork = (id: string) =>
    refresh(id, () => workPages(store, viewWork(store, requireWork(store, id), scheduler.active())));
  const refreshBacklog = () => refresh("backlog", () => backlogPages(store));
  const refreshRole = (role: string) => refresh(role, () => rolePages(store, role));

  // Only a writer that was killed leaves its address, and with it the pages of its last second unwritten.
  if (existsSync(addressFile(workspace))) {
    for (const id of lastChangedWork(store)) refreshWork(id);
    for (const role of ROLES) if (jobsOfRole(store, role, 1).length > 0) refreshRole(role);
    refreshBacklog();
  }

  const unsubscribe = runtime.subscribe((update) => {
    const { type, work } = update;
    if (type === "changed" || type === "settled") refreshWork(work);
    if (type === "backlog" || type === "settled" || (type === "job_started" && update.job.name === "baseline"))
      refreshBacklog();
    if (type === "job_started" || type === "job_ended") {
      const { role } = update.job;
      if (role && TEAM.has(role)) refreshRole(role);
    }
  });
  return {
    close() {
      unsubscribe();
      flush();
    },
  };
}

/** A page that someone else wrote, as teams_runtime did, is kept beside ours. */
function writePage(root: string, path: string, text: string): void {
  const file = join(root, path);
  let existing = dirname(file);
  while (!existsSync(existing)) existing = dirname(existing);
  // A repository can hold a symlink, which must not turn a page into a write elsewhere.
  if (realpathSync(existing) !== existing) throw new Error(`${existing} is a link.`);
  mkdirSync(dirname(file), { recursive: true });
  const stats = lstatSync(file, { throwIfNoEntry: false });
  const old = stats?.isFile() ? readFileSync(file, "utf8") : "";
  if (old === text) return;
  if (stats && !old.startsWith(MARK.trim())) renameSync(file, file.replace(/\.md$/, `.before-${Date.now()}.md`));
  // There is one writer, so one name will do, and the next writer takes up a draft that a kill left.
  const draft = join(dirname(file), ".page-draft");
  rmSync(draft, { force: true });
  writeFileSync(draft, text, { flag: "wx" });
  renameSync(draft, file);
}
