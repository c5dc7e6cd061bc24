import { type ChildProcess, spawn } from "node:child_process";
import type { EventEmitter } from "node:events";
import { once } from "node:events";
import { closeSync } from "node:fs";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Env } from "../config/env.ts";
import { timerDelay } from "../timer-delay.ts";
import { startGuardian } from "./guardian.ts";
import { commandLine, type Launch } from "./launch.ts";
import { keepTail } from "./output.ts";
import { openPipe } from "./pipe.ts";
import { endTree, type ProcessTree, processTree, send } from "./process-tree.ts";
import type { ProcessRecord } from "./record.ts";
import { startError } from "./spawn.ts";

const GRACE_MS = 2000;
const DRAIN_MS = 500;
const STDERR_BYTES = 16 * 1024;

const { SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV, SIGTERM } = constants.signals;
/** How shells and bubblewrap report a child that a signal ended. */
const KILLED_CODES = [SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV, SIGTERM].map(
  (signal) => 128 + signal,
);

export interface Supervision {
  program: readonly string[];
  cwd: string;
  env: Env;
  input?: string;
  /** Sends standard error to `onOutput` too. */
  mergeOutput: boolean;
  /** An `idle` watchdog starts again with each output. */
  watchdog: { kind: "total" | "idle"; ms: number };
  signal: AbortSignal;
  /** If it throws, the tree is ended. */
  onOutput(chunk: Buffer): void;
}

export interface Outcome {
  ended: "exited" | "killed" | "watchdog" | "not_started";
  exitCode: number | null;
  stderr: string;
  /** What `onOutput` threw. */
  thrown: { error: unknown } | undefined;
}

/** Runs a program to its end, and then ends all that it started. */
export async function supervise(job: Supervision, launch: Launch, record: ProcessRecord): Promise<Outcome> {
  await using guardian = launch.isolated ? undefined : await startGuardian(record.marker, job.env.PATH);
  const pipe = job.mergeOutput && process.platform === "linux" ? await openPipe(record.dir, job.env.PATH) : undefined;
  const [file = "", ...args] = commandLine(launch, job.program, job.mergeOutput);
  let child: ChildProcess;
  try {
    job.signal.throwIfAborted();
    child = spawn(file, args, {
      cwd: job.cwd,
      env: { ...job.env, ...launch.env, ...record.env },
      detached: true,
      stdio: [job.input === undefined ? "ignore" : "pipe", pipe?.writer ?? "pipe", "pipe", "pipe"],
    });
  } finally {
    if (pipe) closeSync(pipe.writer);
    // Unread, it would never see its end.
    pipe?.reader.resume();
  }
  if (child.pid === undefined) throw startError((await once(child, "error"))[0], { file, cwd: job.cwd });
  guardian?.watch(child.pid);
  const tree = processTree(record.marker, child.pid);
  return await watch({ job, child, output: pipe?.reader ?? child.stdout, tree, isolated: launch.isolated });
}

interface Running {
  job: Supervision;
  child: ChildProcess;
  output: Readable | null;
  tree: ProcessTree;
  isolated: boolean;
}

async function watch(running: Running): Promise<Outcome> {
  const { job, child, output, tree, isolated } = running;
  const [, , errors, startReport] = child.stdio;
  const streams = [output, errors, startReport].filter((stream) => stream != null);
  const closed = Promise.all(streams.map((stream) => next(stream, "close")));
  const exited = next(child, "exit");

  const interruption = new AbortController();
  const timer = setTimeout(() => interruption.abort(), timerDelay(job.watchdog.ms));
  const cancel = () => interruption.abort();
  job.signal.addEventListener("abort", cancel);
  const stderr = keepTail(STDERR_BYTES);
  let started = false;
  let thrown: { error: unknown } | undefined;
  startReport?.on("data", () => {
    started = true;
  });
  errors?.on("data", stderr.add);
  output?.on("data", (chunk: Buffer) => {
    if (thrown) return;
    if (job.watchdog.kind === "idle") timer.refresh();
    try {
      job.onOutput(chunk);
    } catch (error) {
      thrown = { error };
      interruption.abort();
    }
  });
  child.stdin?.on("error", () => {}).end(job.input);

  const interrupted = await Promise.race([
    exited.then(() => false),
    once(interruption.signal, "abort").then(() => true),
  ]);
  clearTimeout(timer);
  job.signal.removeEventListener("abort", cancel);
  if (interrupted) {
    await askToEnd(running);
    await within(GRACE_MS, exited);
  }
  if (!isolated || child.exitCode === null) await endTree(tree);
  // A process that shed its marker, group and parent may still hold a pipe.
  await within(DRAIN_MS, Promise.all([closed, exited]));
  for (const stream of [...streams, child.stdin]) stream?.destroy();

  const killed = child.exitCode === null || KILLED_CODES.includes(child.exitCode);
  const ended = interrupted ? "watchdog" : !started ? "not_started" : killed ? "killed" : "exited";
  return { ended, exitCode: ended === "exited" ? child.exitCode : null, stderr: stderr.bytes().toString(), thrown };
}

/** Signals the program alone, since an agent CLI then ends its own tools, which it does not if its group is signalled. */
async function askToEnd({ child, tree, isolated }: Running): Promise<void> {
  const members = await tree();
  if (!isolated) return void child.kill("SIGTERM");
  const init = members.find(({ parent }) => parent === child.pid);
  const programs = members.filter(({ parent }) => parent === init?.pid);
  if (programs.length === 0) child.kill("SIGKILL");
  send("SIGTERM", programs);
}

function next(emitter: EventEmitter, event: string): Promise<unknown> {
  return new Promise((resolve) => emitter.on("error", () => {}).once(event, resolve));
}

async function within(ms: number, promise: Promise<unknown>): Promise<void> {
  const late = Promise.withResolvers<void>();
  using _timer = setTimeout(late.resolve, ms);
  await Promise.race([promise, late.promise]);
  // After a stall, timers run before waiting output is read.
  await nextTurn();
}
