import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Clone } from "./clone.ts";
import { tidyPath } from "./paths.ts";

const lockfile =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb?|go(\.work)?\.sum|(yarn|uv|poetry|pdm|Pipfile|Cargo|Gemfile|composer|mix)\.lock)$/;
const manifest =
  /(^|\/)(package\.json|pnpm-workspace\.yaml|pyproject\.toml|setup\.(py|cfg)|[\w.-]*requirements[\w./-]*\.(txt|in)|Pipfile|Cargo\.toml|go\.(mod|work)|Gemfile|composer\.json|mix\.exs)$/;
const installerConfig =
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|bunfig\.toml|\.python-version|patches\/.*)$|\.prisma$/;

export const isLockfile = (path: string) => lockfile.test(path);

/** Whether the file decides what a package manager installs. */
export const shapesInstall = (path: string) => manifest.test(path) || lockfile.test(path) || installerConfig.test(path);

/** Stands for the scripts that a package manager runs when it installs, with their `pre` and `post` scripts. */
export const runsInstallScripts = "npm run install prepublish prepare";

const packageSchema = z.looseObject({ scripts: z.record(z.string(), z.coerce.string()).catch({}) });
export type Package = z.output<typeof packageSchema>;

/** Undefined if the file is missing, or is not a JSON object. */
export async function readPackage(clone: Clone, tree: string, path: string): Promise<Package | undefined> {
  const text = await clone.readFile(tree, path);
  try {
    // `trim` also removes a BOM.
    return packageSchema.parse(JSON.parse(text?.trim() ?? ""));
  } catch {
    return undefined;
  }
}

/** Where each of a package's dependencies comes from. */
export function sourcesOf(found: Package | undefined): Record<string, unknown> {
  return Object.assign({}, found?.dependencies, found?.devDependencies, found?.overrides, found?.resolutions);
}

/** The root package's `file:` dependencies that these commands install as copies. npm only links to a folder. */
export async function copiedDependencies(clone: Clone, tree: string, setup: readonly string[]): Promise<Set<string>> {
  const copiesFolders = setup.some((command) => /\b(yarn|pnpm|bun)\b/.test(command));
  const sources = Object.values(sourcesOf(await readPackage(clone, tree, "package.json")));
  const paths = sources.flatMap((source) => /^(?:file:|(?=\.\/))(.+)/.exec(String(source))?.[1] ?? []).map(tidyPath);
  return new Set(paths.filter((path) => copiesFolders || /\.(tgz|tar(\.gz)?)$/.test(path)));
}

/** The keys that match `keys` and differ between the two. */
export function changedKeys(before: object = {}, after: object = {}, keys = /^/): string[] {
  const [old, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const names = [...new Set([...old.keys(), ...now.keys()])];
  return names.filter((key) => keys.test(key) && !isDeepStrictEqual(old.get(key), now.get(key)));
}

/** Whether a manifest changed in a way that its lockfile has to follow. */
export async function dependenciesChanged(clone: Clone, from: string, to: string): Promise<boolean> {
  const locked = /dependencies|^(name|version|bin|workspaces|overrides|resolutions|pnpm)$/i;
  for (const { path } of await clone.changes(from, to)) {
    if (!manifest.test(path)) continue;
    if (posix.basename(path) !== "package.json") return true;
    const [before, after] = await Promise.all([from, to].map((tree) => readPackage(clone, tree, path)));
    if (changedKeys(before, after, locked).length > 0) return true;
  }
  return false;
}
