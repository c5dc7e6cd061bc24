import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { resolveWorkspace } from "../../src/config/workspace.ts";
import { checkoutState, deliveredBranches } from "../support/cli.ts";
import { git } from "../support/git.ts";

const countBy = (items, name) =>
  items.reduce((counts, item) => counts.set(item[name], (counts.get(item[name]) ?? 0) + 1), new Map());
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** What a run must have in common with an undisturbed one. */
export function outcomeOf({ project, scenario, heard }) {
  const { repo } = project;
  const branches = deliveredBranches(repo);
  const firstAsked = heard.filter(({ key }, index) => heard.findIndex((call) => call.key === key) === index);
  return {
    trees: [...branches, "HEAD"].map((name) => git(repo, "rev-parse", `${name}^{tree}`)),
    todos: branches.map((name) =>
      git(repo, "log", "--format=todo %(trailers:key=Tightship-Todo,valueonly,separator=%x2C)", name)
        .split("\n")
        .sort(),
    ),
    calls: countBy(
      firstAsked.filter(({ isRepair }) => !isRepair),
      "step",
    ),
    status: git(repo, "--no-optional-locks", "status", "--porcelain", "--untracked-files=all"),
    shown: scenario.shown?.(project),
  };
}

export async function checkRun(run, undisturbed) {
  const { project, scenario, checkout } = run;
  await checkNothingIsLeft(project);
  checkRepeats(run);
  const outcome = outcomeOf(run);
  expect(outcome, "the outcome, against an undisturbed run's").toEqual(undisturbed);
  if (scenario.todos) {
    const numbers = Array.from({ length: scenario.todos }, (_, index) => `todo ${index + 1}`);
    expect(outcome.todos, "one commit a todo, on one branch").toEqual([["todo ", ...numbers]]);
  }
  checkLedger(project);
  if (checkout) expect(checkoutState(project.repo), "the user's checkout").toEqual(checkout);
  expect(project.query("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  git(project.repo, "fsck", "--strict");
  scenario.check?.(project);
}

/** An answered call may be asked again only if it was its step's last before a kill, or the runtime heard nothing of it. */
function checkRepeats({ heard, lives }) {
  const excuses = lives.map(({ idled }) => [...idled]);
  const repeated = heard.filter((call, index) => {
    const later = heard.slice(index + 1);
    if (!later.some(({ key }) => key === call.key) || (call.fault && call.fault !== "invalid")) return false;
    const wasLast = !later.some(({ lane, life }) => lane === call.lane && life === call.life);
    const wasCutOff = wasLast && (lives[call.life].killed || lives[call.life].code === 3);
    const idled = excuses[call.life].indexOf(call.lane);
    return !wasCutOff && (idled < 0 || excuses[call.life].splice(idled, 1).length === 0);
  });
  expect(repeated, "paid calls that were repeated").toEqual([]);
}

/** Each call that the server billed is in the ledger at its price, or is held there as unmeasured at no less. */
function checkLedger({ query, server }) {
  const ledger = query("SELECT status, usd, charged_usd FROM ledger");
  const withStatus = (name) => ledger.filter(({ status }) => status === name);
  expect(withStatus("reserved"), "open reservations").toEqual([]);

  const billed = server.calls.map(({ usd }) => usd).filter((usd) => usd > 0);
  for (const { usd } of withStatus("measured")) {
    const index = billed.findIndex((price) => Math.abs(price - usd) < 1e-9);
    expect(index, `a measured call of $${usd} on the server's bill`).not.toBe(-1);
    billed.splice(index, 1);
  }
  const held = withStatus("unmeasured").map(({ charged_usd }) => charged_usd);
  for (const prices of [billed, held]) prices.sort((a, b) => b - a);
  const uncovered = billed.filter((usd, index) => usd > (held[index] ?? 0));
  expect(uncovered, "billed calls that the ledger does not hold").toEqual([]);

  const [{ usd }] = query("SELECT total(settled_usd) AS usd FROM day_totals");
  expect(usd, "the days' totals").toBeCloseTo(sum(ledger.map(({ charged_usd }) => charged_usd)), 9);
}

async function checkNothingIsLeft({ repo, root, env, query }) {
  // Every process of the run has the scratch home on its PATH. An orphaned git may still be finishing.
  const search = ["-c", 'grep -lsF -- "$0" /proc/[0-9]*/environ', env.HOME];
  const processes = () => spawnSync("sh", search, { encoding: "utf8" }).stdout;
  await expect.poll(processes, { message: "processes", timeout: 120_000, interval: 100 }).toBe("");

  const { stateDir } = resolveWorkspace({ cwd: repo, env });
  const under = (dir) => (existsSync(dir) ? readdirSync(dir, { recursive: true }) : []);
  const left = [
    ...under(stateDir).filter((path) =>
      /^(worktrees|worktree-notes|processes|clone\.git\/agents)\/|^clone\.git-/.test(path),
    ),
    ...[stateDir, join(repo, ".git"), root].flatMap(under).filter((path) => path.endsWith(".lock")),
    ...under(env.TMPDIR).filter((path) => path.startsWith("tightship")),
  ];
  expect(left, "worktrees, locks and sockets").toEqual([]);
  expect(query("SELECT id FROM jobs WHERE status = 'running'"), "dead jobs shown as running").toEqual([]);
  expect(query("SELECT DISTINCT work FROM journal"), "journals of completed work").toEqual([]);
}
