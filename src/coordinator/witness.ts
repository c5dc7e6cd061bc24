import type { Team } from "./handlers.ts";
import type { Change } from "./runtime.ts";

export type Witness = (change: Change) => void;

/**
 * The team as one command sees it. `witness` is called for the changes that this command makes, inside the transaction
 * that stores them and before anyone else hears, so a channel can record that it gave the command exactly once.
 */
export function witnessed(team: Team, witness: Witness): Team {
  const { runtime, scheduler } = team;
  function watching<Arguments extends unknown[]>(change: (...values: Arguments) => void) {
    return (...values: Arguments) => {
      const others = runtime.onSave;
      runtime.onSave = new Set([witness, ...others]);
      try {
        change(...values);
      } finally {
        runtime.onSave = others;
      }
    };
  }
  return { ...team, scheduler: { ...scheduler, start: watching(scheduler.start), apply: watching(scheduler.apply) } };
}
