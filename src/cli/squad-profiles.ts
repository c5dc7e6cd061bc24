import { realProject } from "../config/squad/files.ts";
import { defaultProfile, loadProfiles } from "../config/squad/profiles.ts";
import { oneLine, plain, table } from "../ui/text.ts";
import type { Invocation } from "./invocation.ts";

export function listProfiles(invocation: Invocation, project: string): void {
  const loaded = loadProfiles(realProject(project));
  const profiles = loaded.map(({ name, settings, profile, builtIn, notes }) => ({
    name,
    description: settings.description,
    built_in: builtIn,
    default: name === defaultProfile(loaded),
    agents: profile.members.map(({ name, type, role, operations, every, focus, languages, frameworks }) => ({
      ...{ name, type, role, focus, languages, frameworks },
      file_operations: operations,
      review_frequency: every,
    })),
    ...settings.workflow,
    token_optimization: settings.token_optimization,
    progress_display: settings.progress_display,
    notes,
  }));
  const rows = profiles.map((it) => [
    oneLine(it.name, 40) + (it.default ? " (default)" : ""),
    it.agents.map(({ name }) => name).join(", "),
    String(it.rounds),
    it.quality_gates.join(", ") || "none",
    oneLine(it.description || "From squad_profiles.yaml.", 80),
  ]);
  invocation.print(profiles, () =>
    [
      table([["PROFILE", "AGENTS", "ROUNDS", "QUALITY GATES", ""], ...rows], [2]),
      ...profiles.flatMap(({ notes }) => notes.map(plain)),
    ].join("\n"),
  );
}
