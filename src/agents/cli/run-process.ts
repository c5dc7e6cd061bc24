import { createHash } from "node:crypto";
import { mkdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pick, words } from "../../sandbox/environment.ts";
import { JobError } from "../../workflow/failure.ts";
import type { Adapter, Run } from "./adapter.ts";
import type { CliEvent } from "./events.ts";
import { followLog } from "./follow-log.ts";
import { splitEnv } from "./split-env.ts";

/** Neither codex nor gemini says when it has logged a call, and a cap should stop it during that call's tools. */
const LOG_INTERVAL_MS = 50;
/** A CLI that is slow to start on a busy machine is not a silent model. */
const START_MS = 60_000;

const PROXY_VARIABLES = words("HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy");

export interface Exit {
  /** What the CLI wrote to standard error, at its end. */
  stderr: string;
  /** Whether it got as far as opening its session. */
  started: boolean;
  /** The values of its environment that must not be shown. */
  secrets: string[];
}

/** Runs a CLI to its end, and passes on the events of its output and its log. Throws if `signal` fires or it is silent. */
export async function runProcess(
  adapter: Adapter,
  o: Omit<Run, "cwd" | "temp"> & { signal: AbortSignal; onEvent(event: CliEvent): void },
): Promise<Exit> {
  const { host, task, onEvent } = o;
  const { idle_seconds, command_seconds } = host.config.limits;
  const toolMs = (idle_seconds + command_seconds) * 1000;
  const silence = new AbortController();
  const signal = AbortSignal.any([o.signal, silence.signal]);
  const silent = new JobError(
    "outage",
    `${adapter.cli} sent nothing for ${idle_seconds} s while it ran ${task.model.id} (limits.idle_seconds).`,
  );
  const read = adapter.readOutput();
  const newCalls = followLog(adapter, host);
  const running = new Set<string>();
  let session = o.resume;
  let started = false;
  let timer: NodeJS.Timeout | undefined;

  function expectNewsWithin(ms: number) {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(silent), ms);
  }

  function readLog() {
    try {
      for (const call of session === undefined ? [] : newCalls(session)) onEvent(call);
    } catch (error) {
      silence.abort(error);
    }
  }

  function onLine(line: string) {
    for (const event of read(line)) {
      // A CLI that is being stopped reports its tools as done, but makes no call after them.
      if (event.type === "tool_done" && signal.aborted) continue;
      if (event.type === "session") [session, started] = [event.id, true];
      if (event.type === "tool") running.add(event.id);
      if (event.type === "tool_done" && running.delete(event.id)) readLog();
      onEvent(event);
    }
    expectNewsWithin(running.size > 0 ? toolMs : idle_seconds * 1000);
  }

  // Calls that the log holds already belong to earlier processes.
  if (session !== undefined) newCalls(session);
  const cwd = host.worktree?.dir ?? join(host.scratch, "empty");
  await mkdir(cwd, { recursive: true });
  const temp = await makeTemp(host.scratch);
  const follower = setInterval(readLog, LOG_INTERVAL_MS);
  let close: (() => Promise<void>) | undefined;
  try {
    const launch = await adapter.launch({ ...o, cwd, temp });
    close = launch.close;
    expectNewsWithin(Math.max(START_MS, idle_seconds * 1000));
    const { ended, stderr } = await host.shell.stream({
      ...launch,
      file: adapter.cli,
      cwd,
      env: { ...splitEnv(host.shell).shared, ...pick(host.env, PROXY_VARIABLES), TMPDIR: temp, ...launch.env },
      idleMs: Math.max(START_MS, toolMs),
      signal,
      onLine,
    });
    if (ended === "idle") throw silent;
    const secrets = Object.entries(launch.env).flatMap(([name, value = ""]) =>
      /KEY|TOKEN|SECRET/.test(name) && value.length >= 8 ? [value] : [],
    );
    return { stderr, started, secrets };
  } finally {
    clearTimeout(timer);
    clearInterval(follower);
    readLog();
    await close?.();
    await rm(temp, { recursive: true, force: true });
  }
}

/** Sockets need a short path. It is the same for a whole session, so the next process removes what a crash left. */
async function makeTemp(scratch: string): Promise<string> {
  const name = `tightship-${createHash("sha256").update(scratch).digest("hex").slice(0, 12)}`;
  const temp = join(await realpath(tmpdir()), name);
  await rm(temp, { recursive: true, force: true });
  await mkdir(temp, { mode: 0o700 });
  return temp;
}
