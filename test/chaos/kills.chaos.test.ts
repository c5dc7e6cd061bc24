import { test } from "vitest";
import { checkRun, outcomeOf } from "./checks.ts";
import { runScenario, withHistory } from "./run.ts";
import { SCENARIOS } from "./scenarios.ts";

const SEED = process.env.CHAOS_SEED ?? "1";
const KILLS = Number(process.env.CHAOS_KILLS ?? 30);
/** How many fuses, at most, an undisturbed run is long. A killed job starts again, so a run takes more kills than this. */
const DENSITY = 12;

const names = Object.keys(SCENARIOS);

test.for(names)("%s: kills and outages change nothing but the bill", { timeout: 0 }, async (name) => {
  const share = Math.floor((KILLS + names.indexOf(name)) / names.length);
  const calm = await runScenario(SCENARIOS[name]);
  const undisturbed = outcomeOf(calm);
  await checkRun(calm, undisturbed);
  const fuse = Math.ceil(calm.lives[0].effects / Math.min(share, DENSITY));
  const cap = Number((calm.project.server.bill() * 0.7).toFixed(4));

  for (let kills = 0, number = 1; kills < share; number++) {
    try {
      const run = await runScenario(SCENARIOS[name], {
        seed: `${SEED}/${name}/${number}`,
        kills: share - kills,
        fuse,
        cap,
      });
      await checkRun(run, undisturbed).catch((error) => Promise.reject(withHistory(error, run)));
      kills += run.kills;
      process.stdout.write(`Seed ${SEED}, ${name} ${number}: ${summaryOf(run)}\n`);
    } catch (error) {
      error.message = `CHAOS_SEED=${SEED} CHAOS_KILLS=${KILLS} npm run test:chaos -- -t ${name} (run ${number})\n${error.message}`;
      throw error;
    }
  }
});

function summaryOf({ kills, lives, heard }) {
  const places = lives.filter(({ killed }) => killed).map(({ at }) => /^\w+ git [\w-]+|^\w+/.exec(at)[0]);
  const faults = heard.flatMap(({ fault }) => fault?.status ?? fault ?? []);
  return `${kills} kills (${places.join(", ")}), ${faults.length} faults (${faults.join(", ")})`;
}
