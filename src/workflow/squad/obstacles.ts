import type { FileChange, GuardedChange } from "../evidence.ts";
import { describeRun } from "../setback.ts";
import type { Squad } from "./state.ts";

const NO_GATE =
  "The project needs a test gate. One is found from a package.json with a `test` script, a pyproject.toml beside Python tests, a Cargo.toml, a go.mod, or a Makefile with a `test` target.";
const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|(GNU)?makefile)$/i;

/** Where the base commit had no gate, setting one up narrows nothing. Its tests, if it has any, are still protected. */
export function worthGuarding(squad: Squad, guarded: GuardedChange[], changes: readonly FileChange[]): GuardedChange[] {
  if (squad.baseline?.results.length !== 0) return guarded;
  const added = new Set(changes.flatMap(({ path, status }) => (status === "added" ? path : [])));
  return guarded.filter(({ path }) => !added.has(path) && !MANIFEST.test(path));
}

export function unallowedChanges({ checked, allowed }: Squad): GuardedChange[] {
  return checked?.guarded.filter(({ path }) => !allowed.includes(path)) ?? [];
}

/** What the runtime itself has against the tree, a sentence each. No agent can talk one of these away. */
export function faultsOf(squad: Squad): string[] {
  if (!squad.checked) return ["The gates have not run on this tree."];
  const { run, changes } = squad.checked;
  const red = run.passed ? [] : [describeRun(run)];
  if (changes.length === 0) return ["No file has been changed.", ...red];
  const needsTests = squad.profile.qualityGates.some((gate) => gate.endsWith("_testing"));
  return [
    ...red,
    ...(needsTests && run.results.every(({ advisory }) => advisory) ? [NO_GATE] : []),
    ...unallowedChanges(squad).map(
      ({ path, reason }) => `The test guard refuses the change to ${path}, which ${reason}. Undo it.`,
    ),
  ];
}

/** An objection from an earlier round may have been answered since, so its author is asked again instead. */
export function objectors({ votes, round }: Squad): string[] {
  return votes.filter((vote) => !vote.agrees && vote.round === round).map(({ by }) => by);
}

/** Whether this round could still be the last. */
export function mayFinish(squad: Squad): boolean {
  return squad.round > 0 && faultsOf(squad).length === 0 && objectors(squad).length === 0;
}

export function agrees({ votes }: Squad, speaker: string): boolean {
  return votes.some((vote) => vote.by === speaker && vote.agrees);
}
