/** How the terminal and the page both write a live view's numbers. */

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function tokenCount(tokens: number): string {
  return compact.format(tokens).replace("K", "k");
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** A running clock, such as 1:05 or 2:03:09. */
export function stopwatch(ms: number): string {
  const seconds = Math.max(Math.floor(ms / 1000), 0);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const pad = (part: number) => String(part).padStart(2, "0");
  return `${hours > 0 ? `${hours}:${pad(minutes)}` : minutes}:${pad(seconds % 60)}`;
}

export function shortModel(id: string): string {
  return id.slice(id.indexOf("/") + 1);
}
