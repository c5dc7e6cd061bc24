import { type Command, InvalidArgumentError } from "commander";
import type { RunOptions } from "../workflow/run-options.ts";
import { STANCES } from "../workflow/vocabulary.ts";

const DECIMAL = /^(\d+\.?\d*|\.\d+)(e-?\d+)?$/i;

export function dollars(value: string): number {
  const digits = value.trim().replace(/^\$/, "");
  if (!DECIMAL.test(digits) || !Number.isFinite(Number(digits)))
    throw new InvalidArgumentError("It must be an amount of USD, 0 or more, such as 2.50.");
  return Number(digits);
}

export function positive(value: string): number {
  if (!DECIMAL.test(value.trim()) || !(Number(value) > 0 && Number(value) < 1e9))
    throw new InvalidArgumentError("It must be a number above 0.");
  return Number(value);
}

export function count(value: string): number {
  if (!/^0*[1-9]\d{0,8}$/.test(value.trim())) throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(value);
}

export function oneOf<Choice extends string>(choices: readonly Choice[]): (value: string) => Choice {
  return (value) => {
    const choice = choices.find((allowed) => allowed === value.trim().toLowerCase());
    if (!choice) throw new InvalidArgumentError(`It must be one of ${choices.join(", ")}.`);
    return choice;
  };
}

export function repeated(value: string, earlier: string[] = []): string[] {
  if (value.trim() === "") throw new InvalidArgumentError("It must not be empty.");
  return [...earlier, value];
}

function modelId(value: string): string {
  if (!/^[^\s/-](\S*[^\s/])?$/.test(value))
    throw new InvalidArgumentError("It must be a model id, such as gpt-5.5 or anthropic/claude-sonnet-5-5.");
  return value;
}

/** The flags that decide what work costs. */
export function withCostFlags(command: Command): Command {
  return command
    .option("--stance <name>", STANCES.join(", "), oneOf(STANCES))
    .option("--cap <usd>", "the most that this work may cost in all", dollars)
    .option("--model <id>", "one model for every role", modelId);
}

/** The flags of every command that does work. */
export function withWorkFlags(command: Command): Command {
  return withCostFlags(command)
    .option("--gate <command>", "a check that must pass, in place of the detected ones (repeatable)", repeated)
    .option("--setup <command>", "what to run before the gates, such as npm ci (repeatable)", repeated)
    .option("--step-timeout <seconds>", "the longest that one step or gate may run", positive)
    .option("--sandbox", "confine commands, where an earlier flag or the config turned that off")
    .option("--no-sandbox", "run commands with your own access");
}

export function runOptionsOf(command: Command): RunOptions {
  const { stance, cap, model, gate, setup, stepTimeout, sandbox, parallel } = command.opts<
    RunOptions & { gate?: string[] }
  >();
  return { stance, cap, model, gates: gate, setup, stepTimeout, parallel, sandbox };
}
