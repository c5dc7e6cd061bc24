import type { Config } from "../config/schema.ts";
import type { Report } from "../workflow/lane.ts";
import { STEP_ROLES } from "../workflow/vocabulary.ts";

/** The newest reports, then the newest one of each role that is missing from them, in their original order. */
export function eventWindow(history: readonly Report[], settings: Config["prompt_context"]) {
  if (!settings.enabled) return { kept: [...history], omitted: 0 };
  const cut = Math.max(0, history.length - settings.recent_events);
  const kept = history.slice(cut);
  const heard = new Set(kept.map(speakerOf));
  for (const report of history.slice(0, cut).reverse()) {
    if (kept.length >= settings.max_events) break;
    if (heard.has(speakerOf(report))) continue;
    heard.add(speakerOf(report));
    kept.unshift(report);
  }
  return { kept, omitted: history.length - kept.length };
}

function speakerOf({ from }: Report): string {
  return from === "gates" || from === "merge" ? "runtime" : from === "owner" ? from : STEP_ROLES[from];
}
