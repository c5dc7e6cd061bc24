/** The time of day, for the ledger and for schedules. Timeouts measure real time, and do not use it. */
export interface Clock {
  now(): number;
  /** Calls `wake` at `time`, unless the returned function is called first. */
  at(time: number, wake: () => void): () => void;
}

/** Timers stand still while a machine sleeps, so a long wait looks at the time of day again this often. */
const LONGEST_TIMER_MS = 15 * 60_000;

export const systemClock: Clock = {
  now: () => Date.now(),
  at(time, wake) {
    const wait = () => setTimeout(check, Math.min(Math.max(time - Date.now(), 0), LONGEST_TIMER_MS));
    let timer = wait();
    function check() {
      if (Date.now() >= time) wake();
      else timer = wait();
    }
    return () => clearTimeout(timer);
  },
};

const dayFormats = new Map<string, Intl.DateTimeFormat>();

/** `YYYY-MM-DD` in that time zone. */
export function dayOf(time: number, timeZone: string): string {
  return dayFormats.getOrInsertComputed(timeZone, () => new Intl.DateTimeFormat("en-CA", { timeZone })).format(time);
}
