import type { ClusterView } from "../../cluster-view.ts";
import { h } from "./dom.ts";
import { badge, empty, muted, panel } from "./parts.ts";

const TONES = { online: "good", draining: "warn", offline: "bad", unknown: "quiet" } as const;

export function clusterPanel({ workers, waiting }: ClusterView) {
  const rows = workers.map(({ name, state, offers, load }) =>
    h("li", { key: name }, h("div.grow", name, muted(offers)), load && muted(load), badge(TONES[state], state)),
  );
  return panel(
    "Workers",
    waiting.length > 0 && muted(`${waiting.length} waiting`),
    rows.length > 0 ? h("ul.rows", rows) : empty("No worker yet", "Steps and gates wait for one.", "tightship worker"),
  );
}
