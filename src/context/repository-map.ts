const MAX_ENTRIES = 120;

/** Every file of a small repository. For a larger one, as many levels as fit, with a count for each deeper folder. */
export function repositoryMap(paths: readonly string[]): string {
  let best: string[] = [];
  for (let depth = 1; ; depth++) {
    const counts = new Map<string, number>();
    for (const path of paths) {
      const parts = path.split("/");
      const entry = parts.length > depth ? `${parts.slice(0, depth).join("/")}/` : path;
      counts.set(entry, (counts.get(entry) ?? 0) + 1);
    }
    if (counts.size > MAX_ENTRIES && depth > 1) break;
    best = [...counts].map(([entry, count]) => (entry.endsWith("/") ? `${entry} (${count} files)` : entry));
    if (!best.some((entry) => entry.endsWith(" files)"))) break;
  }
  const more = best.length - MAX_ENTRIES;
  return [...best.slice(0, MAX_ENTRIES), ...(more > 0 ? [`… and ${more} more`] : [])].join("\n");
}
