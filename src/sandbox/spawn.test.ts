import { expect, test } from "vitest";
import { UsageError } from "../errors.ts";
import { runProgram } from "./spawn.ts";

const env = { PATH: process.env.PATH };
const sh = (script, more = {}) => runProgram({ file: "sh", args: ["-c", script], env, ...more });

test("returns untrimmed output and a failing exit code", async () => {
  const result = await sh("cat; echo problem >&2; exit 3", { input: " é\n" });
  expect(result).toEqual({ exitCode: 3, stdout: " é\n", stderr: "problem\n", truncated: false });
});

test("passes exactly the environment given", async () => {
  const { stdout } = await runProgram({ file: "/usr/bin/env", args: [], env: { A: "1", B: undefined } });
  expect(stdout).toBe("A=1\n");
});

test("does not mind a program that ignores its input", async () => {
  expect(await sh("exit 0", { input: new Uint8Array(5_000_000) })).toMatchObject({ exitCode: 0 });
});

test("tells a missing program from a missing folder", async () => {
  const missing = runProgram({ file: "no-such-program", args: [], env });
  await expect(missing).rejects.toBeInstanceOf(UsageError);
  await expect(missing).rejects.toThrow("no-such-program was not found");
  await expect(sh("true", { cwd: "/no/such/folder" })).rejects.toThrow("the folder /no/such/folder does not exist");
});

test("ends a program that prints past the limit", async () => {
  expect(await sh("exec yes", { maxBytes: 4 })).toMatchObject({ stdout: "y\ny\n", truncated: true });
});

test("ends a program at its timeout, or on abort", async () => {
  expect(await sh("exec sleep 600", { timeoutMs: 20 })).toMatchObject({ exitCode: null });
  const controller = new AbortController();
  const running = sh("exec sleep 600", { signal: controller.signal });
  controller.abort("stop");
  await expect(running).rejects.toBe("stop");
});
