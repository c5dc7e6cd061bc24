import { fileURLToPath } from "node:url";
import { onTestFailed } from "vitest";
import { MODEL, scratchEnv, startCli } from "../support/cli.ts";
import { tempDir } from "../support/git.ts";
import { until } from "../support/processes.ts";
import { smallProject } from "../support/small-project.ts";
import { freePort, temporalServer } from "./temporal.ts";

export const TOKEN = "dummy-cluster-token-0123456789abcdef";
const SDK = fileURLToPath(new URL("sdk/node_modules", import.meta.url));

/**
 * A project whose coordinator has no model key and no sandbox switch, a Temporal server, and a way to start workers.
 * Each worker has a home and a folder of its own, and a key that says which of them made a call.
 */
export async function openCluster(steps = {}, { config = {}, cluster = {}, temporalUp = true, ...options } = {}) {
  const temporal = await temporalServer();
  const port = await freePort();
  const [project] = await Promise.all([
    smallProject(steps, { ...options, config: { ...config, cluster: { port, lease_seconds: 8, ...cluster } } }),
    temporalUp && temporal.start(),
  ]);
  const shared = { NODE_PATH: SDK, TEMPORAL_ADDRESS: temporal.address, TIGHTSHIP_CLUSTER_TOKEN: TOKEN };
  for (const name of [...Object.keys(project.server.env), "TIGHTSHIP_SANDBOX"]) delete project.env[name];
  Object.assign(project.env, shared);
  const machines = new Map();
  const workers = new Map();

  const daemons = [];
  onTestFailed(() => {
    for (const { name = "daemon", output } of [...daemons, ...workers.values()])
      console.error(`--- ${name}\n${output.stdout}${output.stderr}`);
  });

  function worker(name, { flags = [], env = {}, cli, url = `http://127.0.0.1:${port}` } = {}) {
    if (!machines.has(name)) machines.set(name, { cwd: tempDir(), home: scratchEnv() });
    const { cwd, home } = machines.get(name);
    const model = { ANTHROPIC_BASE_URL: project.server.env.ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY: `dummy-key-${name}` };
    const args = ["worker", "--name", name, "--coordinator", url, ...flags];
    const started = startCli(args, {
      cli,
      cwd,
      env: { ...home, ...shared, ...model, TIGHTSHIP_SANDBOX: "off", ...env },
    });
    const said = (text) => until(() => started.output.stdout.includes(text));
    workers.set(name, { ...started, name, home: env.HOME ?? home.HOME, said });
    return workers.get(name);
  }

  return {
    ...project,
    temporal,
    port,
    worker,
    workerOf: (call) => workers.get(call.headers["x-api-key"].replace("dummy-key-", "")),
    async daemon() {
      const started = project.start("run");
      daemons.push(started);
      await until(() => started.output.stdout.includes("Started for") || started.child.exitCode !== null);
      return started;
    },
    startDo: (...flags) => project.start("do", "Greet", "--json", "--model", MODEL, "--stance", "frugal", ...flags),
    status: async () => (await project.run("status", "--json")).json,
    ended: (id) => until(() => project.query(`SELECT * FROM work WHERE id = '${id}' AND status != 'running'`)[0]),
  };
}

export function latch() {
  let open = (_value) => {};
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** Holds the first call that reaches it until `release`. `caught` is that call. */
export function trap() {
  const [caught, released] = [latch(), latch()];
  let sprung = false;
  return {
    caught: caught.opened,
    release: released.open,
    async hold(call, answer) {
      if (sprung) return answer;
      sprung = true;
      caught.open(call);
      await released.opened;
      return answer;
    },
  };
}

export const nameOf = (call) => `${call.work} ${call.step} ${call.turn}`;

/** The calls that were made again later. */
export function repeatedCalls({ server: { calls } }) {
  return calls.filter((call, index) => calls.slice(index + 1).some((later) => nameOf(later) === nameOf(call)));
}
