import { basename } from "node:path";
import { test } from "vitest";
import { table } from "../src/ui/text.ts";
import type { Figure } from "./figure.ts";

/** Runs every benchmark in this folder, one at a time. A missed target is printed, and fails nothing. */

const number = (value: number) => value.toLocaleString("en", { maximumSignificantDigits: value < 1000 ? 3 : 6 });

function row({ name, value, unit, baseline, target }: Figure): string[] {
  const met = target && ("atMost" in target ? value <= target.atMost : value >= target.atLeast);
  const goal = !target ? "" : "atMost" in target ? `≤ ${number(target.atMost)}` : `≥ ${number(target.atLeast)}`;
  return [
    name,
    number(value),
    unit,
    baseline === undefined ? "" : number(baseline),
    goal,
    target ? (met ? "met" : "MISSED") : "",
  ];
}

for (const [file, load] of Object.entries(import.meta.glob(["./*.ts", "!./figure.ts", "!./*.*.ts"]))) {
  const name = basename(file, ".ts");
  test(name, { timeout: 3_600_000 }, async () => {
    const figures = await (await load()).run();
    process.stdout.write(
      `\n${table([[name, "value", "unit", "baseline", "target", ""], ...figures.map(row)], [1, 3, 4])}\n`,
    );
  });
}
