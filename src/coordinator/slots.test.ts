import { expect, test } from "vitest";
import { nextSlot } from "./slots.ts";

function slots(from, minutes, zone, count) {
  let time = Date.parse(from);
  return Array.from({ length: count }, () => {
    time = nextSlot(time, minutes, zone);
    return new Date(time).toISOString().slice(8, 16);
  });
}

test("slots are counted from the zone's midnight, and start again each day", () => {
  expect(slots("2027-01-01T12:00:00Z", 420, "Asia/Kathmandu", 3)).toEqual(["01T15:15", "01T18:15", "02T01:15"]);
  expect(slots("2027-01-01T12:00:00Z", 5000, "UTC", 2)).toEqual(["02T00:00", "03T00:00"]);
});

test("slots keep their times of day when the clocks change", () => {
  expect(slots("2027-03-14T04:00:00Z", 180, "America/New_York", 3)).toEqual(["14T05:00", "14T07:00", "14T10:00"]);
  expect(slots("2027-11-07T03:00:00Z", 180, "America/New_York", 3)).toEqual(["07T04:00", "07T08:00", "07T11:00"]);
});

test.each(["Europe/Lisbon", "America/Santiago", "Australia/Lord_Howe", "America/Havana"])(
  "through %s's clock changes no slot is repeated, and no day is skipped",
  (zone) => {
    const offset = (time) =>
      new Date(time).toLocaleString("en", { timeZone: zone, timeZoneName: "longOffset" }).split(" ").at(-1);
    const days = Array.from({ length: 364 }, (_, day) => Date.UTC(2027, 0, day + 1));
    const changes = days.filter((day) => offset(day) !== offset(day + 86_400_000));
    expect(changes).toHaveLength(2);
    for (const day of changes) {
      for (let time = day - 7_200_000; time < day + 93_600_000; time += 20 * 60_000) {
        const wait = nextSlot(time, 30, zone) - time;
        expect(wait).toBeGreaterThan(0);
        expect(wait).toBeLessThanOrEqual(90 * 60_000);
      }
    }
  },
);
