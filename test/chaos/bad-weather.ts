import { createHash } from "node:crypto";
import { tool } from "../../src/scripted/by-step.ts";
import { randomFrom } from "../support/random.ts";

const FAULT_SHARE = 0.2;
const OUTAGES = [{ status: 429, retryAfter: 1 }, { status: 500 }, { status: 529 }, "cut", "hang"];
/** Makes answers dear enough for a cap to matter. */
const OUTPUT_TOKENS = 500;

/**
 * Spoils some of a script's answers, and records every call. With no seed it spoils none.
 * A call's fate follows from the seed and how often its step has called, so parallel steps do not change each other's.
 */
export function badWeather(script, seed) {
  const weather = { heard: [], life: 0, script: spoiled };

  async function spoiled(call) {
    const { life, heard } = weather;
    const lane = `${call.work} ${call.step}`;
    const key = `${lane} ${createHash("sha256").update(call.text).digest("hex")}`;
    const isRepair = call.lastResults.some((result) => result.startsWith("Not accepted"));
    const answer = { ...(await script(call)), outputTokens: OUTPUT_TOKENS };

    const nth = heard.filter((earlier) => earlier.lane === lane).length;
    const random = randomFrom(`${seed}/${/-t\d+$/.exec(call.work)}/${call.step}/${nth}`);
    const canBeInvalid = answer.tools?.[0].name === "submit" && !isRepair;
    const isSpared = seed === undefined || heard.some((earlier) => earlier.key === key && earlier.fault);
    const fault =
      !isSpared && random.chance(FAULT_SHARE) ? random.pick([...OUTAGES, ...(canBeInvalid ? ["invalid"] : [])]) : null;
    heard.push({ life, lane, key, step: call.step, isRepair, fault });
    if (fault === "invalid") return tool("submit", { summary: 7, outcome: "passed" });
    return fault ? { ...answer, fault } : answer;
  }
  return weather;
}
