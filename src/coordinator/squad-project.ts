import { loadAutogen } from "../config/squad/autogen.ts";
import { PROJECT_FILES, readPrompt } from "../config/squad/files.ts";
import { chooseProfile, loadProfiles } from "../config/squad/profiles.ts";
import { optionsOf, tuningOf } from "../config/squad/tuning.ts";
import { envWithOptions, withOptions } from "../config/with-options.ts";
import { FRAME_TOKENS } from "../context/squad/brief.ts";
import { tokensIn } from "../context/squad/fit.ts";
import { UsageError } from "../errors.ts";
import { plural } from "../plural.ts";
import type { RunOptions } from "../workflow/run-options.ts";
import { modelOf, unmetSettings } from "./autogen-model.ts";
import type { Settings } from "./settings.ts";
import { agreeTerms, findModels } from "./terms.ts";

interface Wish {
  project: string;
  profile?: string;
  rounds?: number;
  options: RunOptions;
  /** The squad is to create the repository. */
  empty?: boolean;
}

/** What the project's two settings files ask for, under the owner's own options. */
export function readProjectSettings(wish: Wish, settings: Settings) {
  const { project, profile: name, rounds, options: given, empty } = wish;
  const { profile, settings: keys, notes } = chooseProfile(loadProfiles(project), { name, empty });
  const autogen = loadAutogen(project);
  const { model, alias, family } = modelOf(autogen, given.model, settings);
  return {
    ...{ profile, autogen, family, rounds: rounds ?? keys.workflow.rounds },
    tuning: { ...tuningOf(keys, autogen), model: given.model === undefined ? model : undefined },
    options: { ...given, ...optionsOf(autogen), model: given.model ?? model, alias },
    notes: [...notes, ...autogen.notes],
  };
}

/** Throws where the models cannot keep to the project's settings, and returns what the owner should know of them. */
export async function checkModels(read: ReturnType<typeof readProjectSettings>, settings: Settings, family?: string) {
  const { options, autogen } = read;
  const [config, env] = [withOptions(settings.config, options), envWithOptions(settings.env, options)];
  const workers = await settings.workerBackends?.();
  const { models } = await findModels(config, env, { model: options.model, family: family ?? read.family, workers });
  return unmetSettings(autogen, models, settings);
}

/** Reads and checks all that a new squad needs, and creates nothing. */
export async function prepareSquad(wish: Wish, settings: Settings) {
  const prompt = readPrompt(wish.project);
  const read = readProjectSettings(wish, settings);
  const { profile, tuning, rounds, options, family } = read;
  const [size, bound] = [tokensIn(prompt), tuning.memory?.briefTokens];
  if (bound !== undefined && size + FRAME_TOKENS > bound) {
    throw new UsageError(
      `${PROJECT_FILES.prompt} is about ${size} tokens, which leaves no room in a brief of max_context_tokens ${bound}, and a prompt is never cut. ` +
        `Shorten it, or raise token_optimization.max_context_tokens in the profile or in ${PROJECT_FILES.autogen}.`,
    );
  }
  const { terms, notes } = await agreeTerms({ settings, scope: "sprint", options, family });
  const team = `Profile ${profile.name}: ${profile.members.map(({ name }) => name).join(", ")}, for up to ${plural(rounds, "round")}.`;
  return {
    squad: { ...terms, prompt, profile, tuning, rounds, folder: wish.project },
    notes: [team, ...notes, ...read.notes, ...(await checkModels(read, settings, terms.family))],
  };
}
