import { lstatSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError } from "../errors.ts";
import { bridgeNetwork } from "./bridge.ts";
import type { Confine } from "./confinement.ts";
import { type FileView, isShown, type Rule } from "./file-view.ts";
import { findProgram, lineage, realPath } from "./paths.ts";
import { missingProgram } from "./spawn.ts";

// sandbox-runtime's own bubblewrap line is not used. It needs ripgrep, and leaves placeholder files.

/** The namespaces and mounts that every sandbox has, and so what a machine must allow. */
export const BASE_ARGS = [
  ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--as-pid-1", "--die-with-parent", "--new-session"],
  ...["--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
];

/** Root may write kernel settings even without capabilities. */
const ROOT_ARGS = ["/proc/sys", "/proc/sysrq-trigger"].flatMap((path) => ["--ro-bind-try", path, path]);

export const bubblewrap: Confine = async (confinement) => {
  const { view, cwd, network, env } = confinement;
  const bwrap = findProgram("bwrap", env);
  if (bwrap === undefined) throw new UsageError(missingProgram("bwrap"));
  const bridge = network === "open" ? undefined : await bridgeNetwork(confinement, network);
  const asRoot = process.geteuid?.() === 0 ? ROOT_ARGS : [];
  const mounts = [...view.mounts, ...hostSockets(view)];
  const sealed = mounts.filter(({ path, access }) => access === "sealed" && isFolder(path));
  return {
    prefix: [
      ...[bwrap, ...BASE_ARGS, ...asRoot, ...(bridge?.args ?? [])],
      ...mounts.flatMap(mountArgs),
      ...hiddenLinks(view).flatMap((link) => ["--symlink", readlinkSync(link), link]),
      // Last, since the mounts inside them need their mount points made first.
      ...sealed.flatMap(({ path }) => ["--remount-ro", path]),
      ...["--chdir", realPath(cwd) ?? cwd, "--"],
    ],
    prelude: bridge?.prelude ?? "",
    env: { TMPDIR: "/tmp", ...bridge?.env },
    isolated: true,
  };
};

function mountArgs({ path, access }: Rule): string[] {
  if (access === "read") return ["--ro-bind", path, path];
  if (access === "write") return ["--bind", path, path];
  return isFolder(path) ? ["--tmpfs", path] : ["--dev-bind", "/dev/null", path];
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** A read-only mount does not stop a connection to a socket in it, such as a container daemon's. */
function hostSockets(view: FileView): Rule[] {
  const listed = readFileSync("/proc/net/unix", "utf8").matchAll(/^(?:\S+ +){7}(\/.*)$/gm);
  const paths = [...new Set(listed.map(([, path = ""]) => path))].flatMap((path) => realPath(path) ?? []);
  const granted = new Set(view.mounts.map(({ path }) => path));
  return paths
    .filter((path) => view.accessOf(path) === "read" && !granted.has(path) && !path.startsWith("/dev/"))
    .map((path) => ({ path, access: "sealed" }));
}

/** The symlinks in hidden folders that lead to what is shown, as from ~/.nix-profile or /run/current-system. */
function hiddenLinks(view: FileView): string[] {
  const links = new Set<string>();
  const follow = (path: string) => {
    for (const step of lineage(path)) {
      const link = join(realPath(dirname(step)) ?? dirname(step), basename(step));
      if (links.has(link) || !lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) continue;
      links.add(link);
      follow(resolve(dirname(link), readlinkSync(link)));
    }
  };
  for (const path of view.named) follow(path);
  return [...links].filter((link) => !isShown(view.accessOf(link)));
}
