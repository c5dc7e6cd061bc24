import picomatch from "picomatch";

/** As in .gitignore: a glob with no slash matches at any depth, a folder covers what is in it, and `!` takes out. */
export function matcherOf(globs: readonly string[]): (path: string) => boolean {
  const matcher = (chosen: readonly string[]) =>
    picomatch(
      chosen.flatMap((written) => {
        const glob = written.replaceAll("\\", "/").replace(/\/$/, "");
        const rooted = glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`;
        return rooted ? [rooted, `${rooted}/**`] : [];
      }),
      { dot: true },
    );
  const wanted = globs.filter((glob) => !glob.startsWith("!"));
  const includes = wanted.length === 0 ? () => globs.length > 0 : matcher(wanted);
  const excludes = matcher(globs.flatMap((glob) => (/^!./.test(glob) ? glob.slice(1) : [])));
  return (path) => includes(path) && !excludes(path);
}
