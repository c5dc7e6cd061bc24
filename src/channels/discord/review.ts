import type { Command } from "../../coordinator/commands.ts";
import type { Commander } from "../../coordinator/coordinator.ts";
import { UsageError } from "../../errors.ts";

export async function reviewCommand(_team: Commander, _target: string): Promise<Command> {
  throw new UsageError("Run reviews at a terminal.");
}
