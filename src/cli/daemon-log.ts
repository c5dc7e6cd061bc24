import { mkdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import pino from "pino";
import type { Workspace } from "../config/workspace.ts";
import type { Update } from "../coordinator/updates.ts";
import { formatSpend } from "../cost/spend.ts";
import { logFolder } from "./daemon-control.ts";

const MAX_BYTES = 10 * 1024 * 1024;
const ERRORS_KEPT = 20;

/** JSON lines, in two files of at most 10 MiB. It holds what happened, and no prompt or reply. */
export function openLog(workspace: Workspace, echo: (line: string) => void) {
  mkdirSync(logFolder(workspace), { recursive: true, mode: 0o700 });
  const file = join(logFolder(workspace), "daemon.log");
  const destination = pino.destination({ dest: file, sync: true, mode: 0o600 });
  // A log that cannot be written is no reason to stop paid work.
  destination.on("error", () => {});
  const logger = pino({ base: undefined, timestamp: pino.stdTimeFunctions.isoTime }, destination);
  let errors: string[] = [];

  function write(level: "info" | "warn" | "error", message: string, work = ""): void {
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) {
      renameSync(file, `${file}.1`);
      destination.reopen();
    }
    logger[level](work ? { work } : {}, message);
    if (level === "error") errors = [...errors, message].slice(-ERRORS_KEPT);
    echo(`${new Date().toLocaleTimeString("en-GB")} ${work && `${work} `}${message}`);
  }

  return {
    write,
    errors: () => errors,
    note(update: Update): void {
      if (update.type === "notice") write(update.kind === "error" ? "error" : "warn", update.text, update.work);
      if (update.type !== "job_ended") return;
      const { name, outcome, ms, role, status, summary } = update.job;
      const failed = status === "failed";
      const line = `${name}: ${outcome} in ${ms} ms${role ? `, ${formatSpend(update.spend)}` : ""}${failed ? `. ${summary.split("\n", 1)[0]}` : ""}`;
      write(outcome === "internal" ? "error" : failed ? "warn" : "info", line, update.work);
    },
  };
}
