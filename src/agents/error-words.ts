const WAIT = /(?:(?:retry|try again|reset) (?:in|after) |"retryDelay":\s*")(\d(?:[\d.]|[hm](?=\d)| ?m?s|[hm]\b)+)/i;
const UNIT_MS: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** The milliseconds that a provider's error asks to wait, which it writes in the form `1m2.5s`. */
export function waitIn(text: string): number | undefined {
  const parts = [...(WAIT.exec(text)?.[1] ?? "").matchAll(/([\d.]+) ?(ms|[hms])/g)];
  if (parts.length === 0) return undefined;
  return parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
}

/** A provider's error on one line, without the key, which it may quote whole or in part. */
export function quotable(text: string, keys: readonly string[]): string {
  return keys
    .reduce((rest, key) => rest.replaceAll(key, "[key]"), text)
    .replace(/\b(sk-|AIza)[\w*.-]{8,}/g, "[key]")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/\.$/, "");
}
