import { lineage, realPath } from "./paths.ts";

export type Access =
  | "read"
  | "write"
  /** Empty, and cannot be written. */
  | "sealed"
  /** Empty at the start. What is written lasts for one command. */
  | "scratch"
  /** Sealed, if it could otherwise be read. */
  | "secret";

export interface Rule {
  path: string;
  access: Access;
}

/** What a confined program sees. Everything is readable, until a rule says otherwise. */
export interface FileView {
  /** The rules that make a difference, on real paths, outermost first. */
  mounts: Rule[];
  /** The paths as they were given, which may lead through symlinks. */
  named: string[];
  accessOf(realPath: string): Access;
}

export function rules(access: Access, paths: readonly (string | undefined)[]): Rule[] {
  return paths.flatMap((path) => (path ? [{ path, access }] : []));
}

export function isShown(access: Access): boolean {
  return access === "read" || access === "write";
}

/** The rule nearest to a path decides, and of two for one path the later. Rules for missing paths are dropped. */
export function fileView(all: readonly Rule[]): FileView {
  const wanted = new Map<string, Access>();
  const named = new Set<string>();
  for (const { path, access } of all) {
    const real = realPath(path);
    if (real === undefined || real === "/") continue;
    wanted.set(real, access);
    if (real !== path && access !== "secret") named.add(path);
  }
  const applied = new Map<string, Access>();
  const accessOf = (path: string) => applied.get(lineage(path).find((above) => applied.has(above)) ?? "") ?? "read";
  for (const [path, access] of [...wanted].sort(([a], [b]) => a.length - b.length)) {
    const around = accessOf(path);
    if (access === "secret" ? isShown(around) : access !== around) {
      applied.set(path, access === "secret" ? "sealed" : access);
    }
  }
  return { mounts: Array.from(applied, ([path, access]) => ({ path, access })), named: [...named], accessOf };
}
