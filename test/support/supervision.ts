import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "tsdown";
import { expect, onTestFinished, test } from "vitest";
import { put, shellSite, textOf } from "./shell-site.ts";

/** Starts a grandchild in a session of its own that ignores SIGTERM, and returns once that runs. */
export const DETACH = `node -e '
  const child = require("child_process").spawn("sh", ["-c", "trap \\"\\" TERM; echo > detached; sleep 600"], { detached: true, stdio: "inherit" });
  child.unref()'
until [ -e detached ]; do sleep 0.02; done`;

export const appears = (file) => expect.poll(() => existsSync(file), { timeout: 30_000 }).toBe(true);

/** A runtime in a process of its own, which runs one command and can be killed. */
export async function startRuntime(site, command) {
  const shellModule = join(import.meta.dirname, "../../src/sandbox/shell.ts");
  const request = { command, cwd: site.worktree, access: "write", timeoutMs: 600_000 };
  const entry = put(
    join(site.root, "runtime.js"),
    `import { openShell } from ${JSON.stringify(shellModule)};
     const shell = openShell(${JSON.stringify({ ...site.options, readable: [] })});
     await shell.run({ ...${JSON.stringify(request)}, signal: new AbortController().signal });`,
  );
  const outDir = join(site.root, "built");
  await build({ entry, outDir, config: false, dts: false, logLevel: "silent", fixedExtension: true });
  const runtime = spawn(process.execPath, [join(outDir, "runtime.mjs")], { env: {}, stdio: "inherit" });
  onTestFinished(() => void runtime.kill("SIGKILL"));
  return runtime;
}

/** What holds with the sandbox on and off. */
export function supervisionTests({ enabled }) {
  const open = (more = {}) => shellSite({ ...more, settings: { enabled, ...more.settings } });

  test("merges output in order, as plain text", async () => {
    const result = await open().run(
      `echo a; echo b >&2; echo c > /dev/stderr; printf '\\033[31md\\033[0m\\a\\r\\n'; exit 3`,
    );
    expect(result).toMatchObject({ ended: "exited", exitCode: 3, output: "a\nb\nc\nd\n" });
  });

  test("tells a missing command from a killed one", async () => {
    const { run } = open();
    expect(await run("-no-such-command")).toMatchObject({ ended: "exited", exitCode: 127 });
    expect(await run("kill -KILL $$")).toMatchObject({ ended: "killed", exitCode: null });
    expect(await run("sh -c 'kill -SEGV $$'; exit $?")).toMatchObject({ ended: "killed", exitCode: null });
  });

  test("gives a command no input to wait for", async () => {
    expect(await open().run("cat; echo done")).toMatchObject({ exitCode: 0, output: "done\n" });
  });

  test("refuses a command that the system could not pass on", async () => {
    const { run } = open();
    expect(await run(`echo ${"x".repeat(200_000)}`)).toMatchObject({ exitCode: 126 });
    expect((await run("echo \0")).output).toContain("NUL");
  });

  test("reports a missing worktree as a set-up error", async () => {
    const site = open();
    rmSync(site.worktree, { recursive: true });
    await expect(site.run("true")).rejects.toMatchObject({ failure: { cause: "setup" } });
  });

  test("passes only the allowed variables", async () => {
    const secrets = { ANTHROPIC_API_KEY: "dummy-secret", PIP_INDEX_URL: "https://me:dummy-secret@index.test/simple" };
    const site = open({
      settings: { env: ["DATABASE_URL"] },
      env: () => ({ ...secrets, DATABASE_URL: "db://me:pw@db" }),
    });
    const { output } = await site.run("env");
    expect(output).not.toContain("dummy-secret");
    expect(output.split("\n")).toEqual(
      expect.arrayContaining([
        "CI=true",
        "NO_COLOR=1",
        "DATABASE_URL=db://me:pw@db",
        "PIP_INDEX_URL=https://index.test/simple",
      ]),
    );
  });

  test("keeps the start and end of an endless line", async () => {
    const { output } = await open().run("printf start; head -c 50000000 /dev/zero | tr '\\0' x; printf end", {
      maxBytes: 20,
    });
    expect(output).toBe("startxxxxx\n[... 49999988 bytes omitted ...]\nxxxxxxxend");
  });

  test("ends what a finished command left, although that holds the pipe", async () => {
    const site = open();
    const result = await site.run(`${DETACH}\nsleep 600 &\necho done`);
    expect(result).toMatchObject({ ended: "exited", exitCode: 0, output: "done\n" });
    expect(await site.processes()).toEqual([]);
    expect(readdirSync(join(site.workspace.stateDir, "processes"))).toEqual([]);
  });

  test("ends a child that dropped the marker", async () => {
    const site = open();
    await site.run(
      `env -i USER="$USER" PATH="$PATH" sh -c 'echo > ready; sleep 600' &\nuntil [ -e ready ]; do sleep 0.02; done`,
    );
    expect(await site.processes()).toEqual([]);
  });

  test("times out a command that keeps printing, and keeps its output", async () => {
    const site = open();
    const result = await site.run("while :; do echo tick; sleep 0.02; done", { timeoutMs: 1000 });
    expect(result).toMatchObject({ ended: "timed_out", exitCode: null, output: expect.stringContaining("tick") });
    expect(await site.processes()).toEqual([]);
  });

  test("ends the whole tree on cancel, and throws the reason", async () => {
    const site = open();
    const controller = new AbortController();
    const running = site.run(`trap '' TERM; ${DETACH}; sleep 600`, { signal: controller.signal });
    await appears(join(site.worktree, "detached"));
    expect(await site.processes()).not.toEqual([]);
    controller.abort("cancelled");
    await expect(running).rejects.toBe("cancelled");
    expect(await site.processes()).toEqual([]);
    await expect(site.run("echo > late", { signal: controller.signal })).rejects.toBe("cancelled");
    expect(textOf(join(site.worktree, "late"))).toBeUndefined();
  });

  test("ends running commands when the shell closes", async () => {
    const site = open();
    const running = site.run("echo > ready; sleep 600").catch((error) => error);
    await appears(join(site.worktree, "ready"));
    await site.shell.close();
    expect(await site.processes()).toEqual([]);
    expect(await running).toMatchObject({ failure: { cause: "setup" } });
  });

  test("leaves no process when the runtime is killed", async () => {
    const site = open();
    const runtime = await startRuntime(site, `${DETACH}; sleep 600`);
    await appears(join(site.worktree, "detached"));
    runtime.kill("SIGKILL");
    await once(runtime, "exit");
    await expect.poll(site.processes, { timeout: 30_000 }).toEqual([]);
  });

  test("streams lines, input and the tail of standard error", async () => {
    const result = await open().stream("cat; echo warning >&2; printf last; exit 173", { input: "é\r\n\ntwo\n" });
    expect(result).toEqual({ ended: "exited", exitCode: 173, stderr: "warning\n", lines: ["é", "", "two", "last"] });
  });

  test("ends a silent stream, but not one that talks for longer than the idle limit", async () => {
    const site = open();
    const result = await site.stream("for i in $(seq 25); do echo $i; sleep 0.1; done; sleep 600", { idleMs: 2000 });
    expect(result).toMatchObject({ ended: "idle", exitCode: null });
    expect(result.lines).toHaveLength(25);
    expect(await site.processes()).toEqual([]);
  });

  test("asks a streamed program to end before its children are signalled", async () => {
    const site = open();
    const controller = new AbortController();
    const lines = [];
    const script = `sleep 600 & trap 'sleep 0.1; kill -0 $! && echo tool still alive; exit' TERM; echo ready; wait`;
    const onLine = (line) => lines.push(line) && controller.abort("stop");
    await expect(site.stream(script, { signal: controller.signal, onLine })).rejects.toBe("stop");
    expect(lines).toEqual(["ready", "tool still alive"]);
    expect(await site.processes()).toEqual([]);
  });

  test("ends a stream whose reader throws, and throws that", async () => {
    const site = open();
    const error = new Error("cap");
    const onLine = () => {
      throw error;
    };
    await expect(site.stream("echo one; sleep 600", { onLine })).rejects.toBe(error);
    expect(await site.processes()).toEqual([]);
  });

  test("names a streamed program that is missing", async () => {
    await expect(open().stream("", { file: "no-such-cli" })).rejects.toMatchObject({
      failure: { cause: "setup", message: expect.stringContaining("no-such-cli was not found") },
    });
  });
}
