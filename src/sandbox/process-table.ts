import { readdirSync, readFileSync } from "node:fs";
import { runProgram } from "./spawn.ts";

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** With the pid, tells this process from a later one that reuses the pid. */
  started: number;
  /** Holds the process's variables. Empty if they cannot be read. */
  environment(): string;
}

/** The living processes. A zombie has ended, and is left out. */
export async function listProcesses(): Promise<ProcessEntry[]> {
  if (process.platform !== "linux") return listWithPs();
  return readdirSync("/proc").flatMap((name) => (/^\d/.test(name) ? (procEntry(Number(name)) ?? []) : []));
}

/** A time that no process started from now on precedes. */
export function startOf(pid: number): number {
  return (process.platform === "linux" && procEntry(pid)?.started) || 0;
}

function procEntry(pid: number): ProcessEntry | undefined {
  const stat = readProc(pid, "stat");
  // The name, in brackets, may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const [state, parent, group] = fields;
  if (!state || state === "Z" || state === "X") return undefined;
  const environment = () => readProc(pid, "environ");
  return { pid, parent: Number(parent), group: Number(group), started: Number(fields[19]), environment };
}

function readProc(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    // The process has ended, or is another user's.
    return "";
  }
}

async function listWithPs(): Promise<ProcessEntry[]> {
  const args = ["-axEww", "-o", "pid=,ppid=,pgid=,state=,lstart=,command="];
  const { stdout } = await runProgram({ file: "/bin/ps", args, env: { LC_ALL: "C" } });
  const rows = stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(\w{3} \w{3} +\d+ [\d:]+ \d{4}) (.*)$/gm);
  return Array.from(rows, ([, pid, parent, group, started = "", command = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    started: Date.parse(started),
    environment: () => command,
  }));
}
