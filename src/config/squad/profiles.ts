import { join } from "node:path";
import { z } from "zod";
import { UsageError } from "../../errors.ts";
import {
  FILE_OPERATIONS,
  MAX_ROUNDS,
  type Member,
  type Profile,
  QUALITY_GATES,
  SQUAD_STEPS,
  type SquadRole,
  writes,
} from "../../workflow/squad/profile.ts";
import { count, listOf, positiveCount, section, text } from "../values.ts";
import { quote } from "../yaml/shape.ts";
import { BUILT_IN_PROFILES, DEFAULT_PROFILE } from "./built-in-profiles.ts";
import { PROJECT_FILES, readSettings } from "./files.ts";
import { displayOverrides, tokenOptimization } from "./shared-keys.ts";

const ROLES = Object.keys(SQUAD_STEPS) as SquadRole[];
const MAX_AGENTS = 12;

const words = listOf(text.max(500, "must be at most 500 characters")).default([]);
const persona = text.max(20_000, "must be at most 20,000 characters").optional();

const agent = z
  .strictObject({
    // It becomes part of a header and of a step's name.
    type: text.toLowerCase().regex(/^[a-z][a-z0-9_-]{0,31}$/, "must be a word of letters, digits, _ and -"),
    role: z.enum(ROLES).optional(),
    persona,
    config: section("", {
      persona,
      focus: words,
      languages: words,
      frameworks: words,
      file_operations: listOf(z.enum(FILE_OPERATIONS)).optional(),
      review_frequency: positiveCount.default(1),
      progress_tracking: z.boolean().default(false),
    }),
  })
  .refine((it) => isRole(it.type) || (it.persona ?? it.config.persona), {
    path: ["type"],
    error: `must be one of ${ROLES.join(", ")}, or have a persona`,
  });

const profile = z.strictObject({
  description: z.string().default(""),
  agents: z
    .array(agent)
    .min(1, "must have at least one agent")
    .max(MAX_AGENTS, `must have at most ${MAX_AGENTS} agents`),
  token_optimization: tokenOptimization.default({}),
  progress_display: displayOverrides.default({}),
  workflow: section("", {
    rounds: positiveCount.max(MAX_ROUNDS).default(3),
    reflection_frequency: count.default(2),
    quality_gates: listOf(z.enum(QUALITY_GATES)).default([]),
  }),
});

const profilesFile = z.strictObject({ profiles: z.record(z.string(), profile).default({}) });

export type ProfileSettings = z.input<typeof profile>;
export type LoadedProfile = ReturnType<typeof loadProfiles>[number];

function isRole(type: string): type is SquadRole {
  return Object.hasOwn(SQUAD_STEPS, type);
}

/** The project's own profiles, then the built-in ones that they do not replace. */
export function loadProfiles(folder: string) {
  // A slip in the structure could drop an agent or a quality gate, so only settings may be foreign.
  const { value, ignored } = readSettings(join(folder, PROJECT_FILES.profiles), profilesFile, (key) =>
    ["config", "token_optimization", "progress_display"].includes(String(key.at(-2))),
  );
  const own = Object.entries(value.profiles).map(([name, settings]) => ({ name, settings, builtIn: false }));
  const builtIn = Object.entries(BUILT_IN_PROFILES)
    .filter(([name]) => !own.some((other) => other.name.toLowerCase() === name))
    .map(([name, settings]) => ({ name, settings: profile.parse(settings), builtIn: true }));
  return [...own, ...builtIn].map((entry) => ({
    ...entry,
    profile: profileOf(entry.name, entry.settings),
    notes: ignored.filter(({ key }) => key[1] === entry.name).map(({ note }) => note),
  }));
}

/** With no name, a project that has one profile of its own means that one. */
export function defaultProfile(profiles: readonly LoadedProfile[]): string {
  const [only, second] = profiles.filter(({ builtIn }) => !builtIn);
  return only && !second ? only.name : DEFAULT_PROFILE;
}

/** In an `empty` project, every file has yet to be created. */
export function chooseProfile(
  profiles: readonly LoadedProfile[],
  { name = defaultProfile(profiles), empty = false }: { name?: string; empty?: boolean } = {},
): LoadedProfile {
  const chosen =
    profiles.find((entry) => entry.name === name) ??
    profiles.find((entry) => entry.name.toLowerCase() === name.trim().toLowerCase());
  if (!chosen) {
    const names = profiles.map((entry) => entry.name).join(", ");
    throw new UsageError(
      `There is no profile ${quote(name)}. The profiles are ${names}. See: tightship squad profiles`,
    );
  }
  if (!chosen.profile.members.some((member) => (empty ? member.operations.includes("create") : writes(member)))) {
    throw new UsageError(
      `No agent of the profile ${quote(chosen.name)} may ${empty ? "create" : "change"} a file. Add an engineer, or \`create\` and \`write\` to an agent's file_operations.`,
    );
  }
  return chosen;
}

function profileOf(name: string, { agents, workflow }: z.output<typeof profile>): Profile {
  const listed = agents.map(memberOf);
  // A quality gate needs its judge. One that the profile does not list only signs off.
  const judges = (
    [
      ["code_review", "architect"],
      ["comprehensive_testing", "qa"],
    ] as const
  )
    .filter(([gate, role]) => workflow.quality_gates.includes(gate) && !listed.some((member) => member.role === role))
    .map(([, type]) => ({ ...memberOf(agent.parse({ type })), every: 0 }));
  const members = [...listed, ...judges].map((member, index, all) => {
    const earlier = all.slice(0, index).filter(({ type }) => type === member.type).length;
    return { ...member, name: earlier === 0 ? member.type : `${member.type} ${earlier + 1}` };
  });
  return { name, members, reflectEvery: workflow.reflection_frequency, qualityGates: workflow.quality_gates };
}

function memberOf({ type, config, ...own }: z.output<typeof agent>): Omit<Member, "name"> {
  const { focus, languages, frameworks, file_operations: given } = config;
  const role = own.role ?? (isRole(type) ? type : writes({ operations: given ?? [] }) ? "engineer" : "architect");
  return {
    ...{ type, role, focus, languages, frameworks, persona: own.persona ?? config.persona ?? "" },
    operations: FILE_OPERATIONS.filter((it) => (given ? given.includes(it) : role === "engineer" || it === "read")),
    every: config.review_frequency,
    tracksProgress: config.progress_tracking,
  };
}
