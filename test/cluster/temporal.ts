import { execFile, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { tempDir } from "../support/git.ts";
import { until } from "../support/processes.ts";

/** Below the ports that the system hands out, since any connection could take one of those before its server starts. */
export async function freePort() {
  const port = randomInt(10_000, 32_000);
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch (error) {
    if (error.code === "EADDRINUSE") return freePort();
    throw error;
  }
  await once(server.close(), "close");
  return port;
}

/** A real Temporal server on loopback, with no UI and no update check. It keeps its state when it is started again. */
export async function temporalServer() {
  const home = tempDir();
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const env = { HOME: home, PATH: process.env.PATH, TEMPORAL_ADDRESS: address, TEMPORAL_VERSION_CHECK_DISABLED: "1" };
  const cli = async (...args) => (await promisify(execFile)("temporal", args, { env, maxBuffer: 1 << 28 })).stdout;
  await cli("--version").catch(() => {
    throw new Error("These tests need `temporal` on PATH. conda-forge has it as temporalio-cli.");
  });
  let kill = async () => {};
  onTestFinished(() => kill());

  return {
    address,
    kill: () => kill(),
    async start(tries = 3) {
      const flags = ["--headless", "--ip", "127.0.0.1", "--port", port, "--db-filename", join(home, "temporal.db")];
      const quiet = ["--dynamic-config-value", "frontend.enableServerVersionCheck=false"];
      const child = spawn("temporal", ["server", "start-dev", ...flags, ...quiet], { env });
      let log = "";
      for (const stream of [child.stdout, child.stderr])
        stream.on("data", (text) => (log = (log + text).slice(-4_000)));
      const ended = once(child, "close");
      kill = async () => {
        child.kill("SIGKILL");
        await ended;
      };
      const answers = () => cli("operator", "namespace", "describe", "--namespace", "default").catch(() => false);
      await until(() => child.exitCode !== null || answers()).catch((cause) => {
        throw new Error(`Temporal does not answer:\n${log}`, { cause });
      });
      if (child.exitCode === null) return;
      // It chooses its inner ports before it binds them, so another process can take one first.
      if (tries === 1) throw new Error(`Temporal did not start:\n${log}`);
      await this.start(tries - 1);
    },
    /** Every event of every run, as text, with the payloads decoded. */
    async history() {
      const runs = JSON.parse(await cli("workflow", "list", "--output", "json"));
      const texts = [JSON.stringify(runs)];
      for (const { execution } of runs) {
        const which = ["--workflow-id", execution.workflowId, "--run-id", execution.runId];
        texts.push(await cli("workflow", "show", ...which, "--output", "json"));
      }
      const text = texts.join("\n");
      const payloads = [...text.matchAll(/"data":\s*"([^"]*)"/g)].map(([, data]) => atob(data));
      return [text, ...payloads].join("\n");
    },
  };
}
