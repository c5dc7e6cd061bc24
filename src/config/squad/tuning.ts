import type { RunOptions } from "../../workflow/run-options.ts";
import type { MemoryLimits, Tuning } from "../../workflow/squad/profile.ts";
import type { Autogen } from "./autogen.ts";
import type { LoadedProfile } from "./profiles.ts";

const BRIEF_TOKENS = 32_000;
const TALK_TOKENS = 2_000;

type ProfileKeys = Pick<LoadedProfile["settings"], "token_optimization" | "progress_display">;

/** A profile's keys are laid over those of autogen_config.yaml. */
export function tuningOf(profile: ProfileKeys, autogen: Autogen): Tuning {
  const { code_execution, max_consecutive_auto_reply } = autogen.runtime_config;
  const { level } = autogen.logging;
  const log_level = level && (level === "debug" || level === "info" ? level : "warning");
  const display = Object.entries({ log_level, ...autogen.progress_display, ...profile.progress_display });
  return {
    memory: memoryOf({ ...autogen.token_optimization, ...profile.token_optimization }),
    runsCommands: code_execution,
    callsPerTurn: max_consecutive_auto_reply,
    display: Object.fromEntries(display.flatMap(([key, value]) => (value === undefined ? [] : [[key, value]]))),
  };
}

function memoryOf(keys: ProfileKeys["token_optimization"]): MemoryLimits | undefined {
  if (keys.enabled === false) return undefined;
  const briefTokens = keys.max_context_tokens ?? BRIEF_TOKENS;
  const talk = Math.min(keys.summary_tokens ?? TALK_TOKENS, briefTokens * (keys.compression_ratio ?? 1));
  const talkTokens = Math.floor(keys.aggressive_compression ? talk / 2 : talk);
  return { briefTokens, talkTokens, summarize: keys.summary_enabled ?? true };
}

/** Every key is present, so that one that has left the file also leaves a resumed squad's options. */
export function optionsOf({ llm_config, runtime_config }: Autogen): RunOptions {
  return {
    temperature: llm_config.temperature,
    outputTokens: llm_config.max_tokens,
    commandTimeout: runtime_config.execution_timeout,
    callsPerStep: runtime_config.max_consecutive_auto_reply,
  };
}
