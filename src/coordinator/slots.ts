import { Cron } from "croner";

const DAY_MINUTES = 24 * 60;

/** The first moment after `time` at which that zone's clocks show `HH:MM`. */
export function nextTimeOfDay(time: number, clockTime: string, timezone: string): number {
  const [hour, minute] = clockTime.split(":").map(Number);
  const cron = new Cron(`${minute} ${hour} * * *`, { timezone });
  // In the hour that repeats when clocks go back, the first candidate can lie in the past.
  return (
    cron
      .nextRuns(2, new Date(time))
      .map(Number)
      .find((next) => next > time) ?? time + DAY_MINUTES * 60_000
  );
}

/** Slots are counted from midnight on the zone's clocks, so they keep their times of day when the clocks change. */
export function nextSlot(time: number, intervalMinutes: number, timeZone: string): number {
  const [hour = 0, minute = 0] = new Date(time)
    .toLocaleTimeString("en-GB", { timeZone, hourCycle: "h23" })
    .split(":")
    .map(Number);
  let slot = hour * 60 + minute;
  let earliest = Number.POSITIVE_INFINITY;
  // A slot in a repeated hour has already been, so its next time is tomorrow, and a later slot comes first.
  while (slot < DAY_MINUTES && earliest > time + (intervalMinutes + 120) * 60_000) {
    slot = Math.min((Math.floor(slot / intervalMinutes) + 1) * intervalMinutes, DAY_MINUTES);
    earliest = Math.min(earliest, nextTimeOfDay(time, `${Math.floor(slot / 60) % 24}:${slot % 60}`, timeZone));
  }
  return earliest;
}
