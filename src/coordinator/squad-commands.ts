import { relative } from "node:path";
import { PROJECT_FILES, readPrompt, realProject } from "../config/squad/files.ts";
import { UsageError } from "../errors.ts";
import { plural } from "../plural.ts";
import { createSquadRepository, repositoryOf } from "../repo/squad-folder.ts";
import type { Event, Work } from "../workflow/machines.ts";
import { isOutOfRounds } from "../workflow/squad/machine.ts";
import { MAX_ROUNDS } from "../workflow/squad/profile.ts";
import { newSquad, type Squad } from "../workflow/squad/state.ts";
import type { CommandOf } from "./commands.ts";
import type { Handler } from "./handlers.ts";
import { newId } from "./ids.ts";
import type { Settings } from "./settings.ts";
import { checkModels, prepareSquad, readProjectSettings } from "./squad-project.ts";
import { targetIn } from "./target.ts";

export const startSquad: Handler<"squad"> = async ({ runtime, scheduler }, command, env) => {
  const settings = await runtime.settings(env);
  const folder = realProject(command.project);
  const place = { folder, workspace: runtime.workspace.root, env: settings.env };
  const existing = await repositoryOf(place);
  const { squad, notes } = await prepareSquad({ ...command, project: folder, empty: !existing }, settings);
  if (!existing) await createSquadRepository(place);
  const repository = existing ?? folder;
  const { target, notes: where } = await targetIn(repository, relative(repository, folder), settings.env);
  const id = newId(runtime.store, "q");
  scheduler.start(newSquad({ ...squad, id, target, created: !existing }), env);
  const created = `Created a repository in ${folder}. The result is checked out there.`;
  return { work: id, notes: [...(existing ? where : [created]), ...notes] };
};

/**
 * What an owner's resume changes in a squad: its settings files are read again, since an edit there may be what it
 * stopped for, and it gains rounds. Any other work goes on as it is.
 */
export async function retune(
  work: Work,
  { rounds, options }: Pick<CommandOf<"resume">, "rounds" | "options">,
  settings: Settings,
): Promise<{ work: Work; after?: Event; notes: string[] }> {
  if (work.kind !== "squad") {
    if (rounds !== undefined)
      throw new UsageError(`${work.id} is not a squad, so it has no rounds. Leave out --rounds.`);
    return { work, notes: [] };
  }
  const added = rounds ?? (isOutOfRounds(work) ? 1 : 0);
  if (work.rounds + added > MAX_ROUNDS)
    throw new UsageError(`A squad has at most ${MAX_ROUNDS} rounds, and ${work.id} has ${work.rounds} already.`);
  const model = options.model ?? (work.tuning.model === undefined ? work.options.model : undefined);
  const wish = { project: work.folder, profile: work.profile.name, options: { ...work.options, model } };
  const read = readProjectSettings(wish, settings);
  const more = added > 0 ? [`Added ${plural(added, "round")}, for ${work.rounds + added} in all.`] : [];
  return {
    work: { ...work, options: read.options },
    after: { type: "retune", tuning: read.tuning, rounds: added },
    notes: [...more, ...promptNotes(work), ...read.notes, ...(await checkModels(read, settings, work.family))],
  };
}

/** An owner who has edited the prompt expects the next round to build the new one. */
function promptNotes({ id, folder, prompt }: Squad): string[] {
  try {
    if (readPrompt(folder) === prompt) return [];
  } catch {
    // The squad has its prompt, and needs no file.
    return [];
  }
  return [
    `${PROJECT_FILES.prompt} has changed, but the squad keeps the prompt that it started with. Once it stops, steer it with: tightship reply ${id} "TEXT"`,
  ];
}
