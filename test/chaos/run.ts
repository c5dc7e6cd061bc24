import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { checkoutState, MODEL, openProject, startCli } from "../support/cli.ts";
import { tempDir } from "../support/git.ts";
import { randomFrom } from "../support/random.ts";
import { badWeather } from "./bad-weather.ts";

/** About as many effects as a process has before its first job. */
const START_UP = 25;
/** A round's last kills are aimed, so that even a short one has a kill between commit and delivery, and one in delivery. */
const LANDING = ["exit git commit-tree", "refs/heads/tightship/"];
/** A stop for one of these is the weather's doing, and a resume goes on. Any other is a fault. */
const EXCUSED = ["cap", "outage", "timeout"];
const MOST_UNKILLED_LIVES = 12;
/** Only ends a process that would otherwise hang. */
const PATIENCE_MS = 600_000;

/**
 * Takes a scenario to its end, in one process after another. Each is a "life".
 * `chaos` has a `seed`, the most `kills`, the mean length of a `fuse` and the first `cap`. Without it nothing goes wrong.
 */
export async function runScenario(create, chaos) {
  const random = randomFrom(chaos?.seed);
  const scenario = await create(chaos && random);
  const weather = badWeather(scenario.script, chaos?.seed);
  const project = await openProject({
    repo: scenario.repo,
    script: weather.script,
    env: { ...scenario.env, TMPDIR: tempDir() },
    config: { limits: { idle_seconds: 3 }, ...scenario.config },
    sandbox: chaos !== undefined && random.chance(0.25),
  });
  const checkout = scenario.ownsCheckout ? undefined : checkoutState(project.repo);
  const run = { scenario, project, checkout, heard: weather.heard, lives: [], kills: 0 };
  await scenario.prepare?.(project);

  let cap = Math.max(chaos?.cap ?? 100, scenario.leastCap ?? 0);
  try {
    for (let life: Awaited<ReturnType<typeof live>> | undefined; ;) {
      const [work, ...others] = rows(project, "SELECT id, status, cause, reason FROM work WHERE kind != 'parse'");
      expect(others, "work that nobody asked for").toEqual([]);
      expect(project.server.bill(), "the bill, against the cap").toBeLessThanOrEqual(cap);
      if (work?.status === "completed" && !life.killed && (scenario.endsWith?.includes(life.command) ?? true)) break;
      if (!work)
        expect([life?.output.match(/\b[rsvq]-\w{6}\b/), ...run.heard].filter(Boolean), "lost work").toEqual([]);
      const isStopped = work && work.status !== "running" && work.status !== "completed";
      if (isStopped) expect(EXCUSED, work.reason).toContain(work.cause);
      expect(run.lives.length - run.kills, "lives that ended with the work undone").toBeLessThan(MOST_UNKILLED_LIVES);

      if (work?.cause === "cap") cap *= 8;
      const byDaemon = !isStopped && (scenario.begin === undefined || (work !== undefined && random.chance(0.35)));
      const terms = ["--cap", String(cap)];
      const command = work ? ["resume", work.id, ...terms] : [...(scenario.begin ?? []), "--model", MODEL, ...terms];
      scenario.betweenLives?.();
      weather.life = run.lives.length;
      life = await live(run, byDaemon ? ["run"] : command, {
        fuse: run.kills < chaos?.kills ? fuseFrom(random, chaos.fuse, scenario.startUp) : null,
        aim: run.kills < chaos?.kills ? (scenario.aims ?? LANDING).at(run.kills - chaos.kills) : undefined,
        delayMs: random.chance(0.5) ? 0 : random.int(1, 30),
        boost: chaos ? Math.ceil(chaos.fuse / 2) : 1,
      });
      run.lives.push(life);
      if (life.killed) run.kills++;
      else expect(life.codes, life.output).toContain(life.code);
    }
  } catch (error) {
    throw withHistory(error, run);
  }
  return run;
}

function fuseFrom(random, mean, startUp = START_UP) {
  return random.chance(0.15) ? random.int(1, startUp) : startUp + random.int(0, 2 * mean);
}

/** Nothing, while the database is yet to be made or is being recovered. */
function rows(project, sql) {
  if (!existsSync(join(project.root, ".teams_runtime", "tightship.db"))) return [];
  try {
    return project.query(sql);
  } catch (error) {
    if (/no such table|is locked|readonly/.test(error.message)) return [];
    throw error;
  }
}

/** Starts the CLI with a tripwire that has these settings. */
export function startWired({ repo, env }, args, settings) {
  const NODE_OPTIONS = `--import=${new URL("tripwire.mjs", import.meta.url)}`;
  const CHAOS_TRIPWIRE = JSON.stringify({ log: "/dev/null", ...settings });
  return startCli(args, { cwd: repo, env: { ...env, NODE_OPTIONS, CHAOS_TRIPWIRE } });
}

async function live({ project, scenario }, args, tripwire) {
  const log = join(tempDir(), "log");
  const { child, output, done } = startWired(project, args, { ...tripwire, log });
  const isDaemon = args[0] === "run";
  const isIdle = () =>
    output.stdout.includes("Started for") &&
    rows(project, "SELECT 1 FROM work WHERE status != 'running' AND kind != 'parse'").length > 0 &&
    (scenario.isDelivered?.(project) ?? true);
  for (const deadline = Date.now() + PATIENCE_MS; !(await Promise.race([done, sleep(100)]));) {
    if (Date.now() > deadline) throw new Error(`tightship ${args.join(" ")} hangs:\n${output.stdout}${output.stderr}`);
    if (isDaemon && !child.killed && isIdle()) child.kill("SIGTERM");
  }
  const { code, stdout, stderr } = await done;
  const notes = readFileSync(log, "utf8").split("\n").filter(Boolean).map(JSON.parse);
  const noted = (name) => notes.flatMap((note) => note[name] ?? []);
  return {
    command: args[0],
    killed: child.signalCode === "SIGKILL",
    code,
    codes: isDaemon ? [0] : [0, 1, 3],
    output: stdout + stderr,
    at: noted("at")[0],
    idled: noted("idled"),
    effects: noted("burnt")[0],
  };
}

export function withHistory(error, { lives }) {
  const lines = lives.map(
    ({ command, killed, at, code }, index) => `${index} ${command}: ${killed ? `killed at ${at}` : `exit ${code}`}`,
  );
  error.message += `\n${lines.join("\n")}\n${lives.at(-1)?.output ?? ""}`;
  return error;
}
