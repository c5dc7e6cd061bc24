import type { JobSpec } from "../job.ts";
import type { Verdict } from "../results.ts";
import { noteFindings } from "./memory.ts";
import { agrees } from "./obstacles.ts";
import { vote } from "./rounds.ts";
import type { Squad } from "./state.ts";

/** The panel has a vote, like an agent. No agent's name can be this. */
const PANEL = "the security review";

/** The panel's job, if the tree needs its pass and lacks it. It runs once the agents agree, so it seldom runs twice. */
export function securityJob(squad: Squad): JobSpec | undefined {
  const { profile, target, tree, prompt, lane, memory } = squad;
  if (!profile.qualityGates.includes("security_review") || agrees(squad, PANEL)) return undefined;
  return {
    type: "panel",
    place: { slot: 1, base: target.base, tree },
    brief: { task: prompt, history: lane.history, findings: memory.findings.filter(({ by }) => by === PANEL) },
    lenses: ["security", "secrets", "dependencies"],
  };
}

export function afterSecurityReview(squad: Squad, { findings, outcome }: Verdict): void {
  noteFindings(squad.memory, PANEL, findings, true);
  vote(squad, PANEL, outcome === "advance");
}
