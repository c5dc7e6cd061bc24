import { existsSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_FILES, readPrompt, realProject } from "../config/squad/files.ts";
import { sizeOf } from "../context/tokens.ts";
import type { Settings } from "../coordinator/settings.ts";
import { squadOutline } from "../coordinator/squad-outline.ts";
import { readProjectSettings } from "../coordinator/squad-project.ts";
import type { Outline } from "../cost/estimate-outline.ts";
import { UsageError } from "../errors.ts";
import { MAX_DIFF_BYTES } from "../review/source.ts";
import { listItems, READY } from "../store/backlog.ts";
import type { Store } from "../store/database.ts";
import type { RunOptions } from "../workflow/run-options.ts";
import { MAX_ROUNDS } from "../workflow/squad/profile.ts";

/** Reads what the command line says of the work. */
export type Subject = (
  settings: Settings,
  options: RunOptions,
) => {
  outline(store: Store): Outline;
  /** Where the work's own files have a say in its models. */
  options?: RunOptions;
  family?: string;
};

const MAX_TODOS = 1_000;
/** The usual size of a full slice of a diff. */
const SLICE_TOKENS = 60_000;

function atMost(most: number, flag: string, value: number): number {
  if (value > most) throw new UsageError(`${flag} is at most ${most}.`);
  return value;
}

export function request(task: string): Subject {
  const taskTokens = sizeOf(task).likely;
  return () => ({ outline: () => ({ kind: "request", taskTokens }) });
}

export function sprint({ todos }: { todos?: number }): Subject {
  return ({ config }) => ({
    outline(store) {
      const ready = listItems(store, READY, config.sprint.max_items).length;
      return { kind: "sprint", todos: todos ? atMost(MAX_TODOS, "--todos", todos) : ready || undefined };
    },
  });
}

export function review({ tokens }: { tokens?: number }): Subject {
  const parts = Math.ceil(atMost(MAX_DIFF_BYTES / 4, "--tokens", tokens ?? 1) / SLICE_TOKENS);
  return () => ({ outline: () => ({ kind: "review", diffTokens: tokens, parts }) });
}

/** The prompt may still be unwritten. */
export function squad(flags: { project: string; profile?: string; rounds?: number }): Subject {
  return (settings, options) => {
    const project = realProject(flags.project);
    const read = readProjectSettings({ ...flags, project, options }, settings);
    const prompt = existsSync(join(project, PROJECT_FILES.prompt)) ? readPrompt(project) : "";
    const outline = squadOutline({ ...read, prompt, rounds: atMost(MAX_ROUNDS, "--rounds", read.rounds) });
    return { outline: () => outline, options: read.options, family: read.family };
  };
}
