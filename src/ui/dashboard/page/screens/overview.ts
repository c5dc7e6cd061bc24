import { formatUsd } from "../../../../cost/caps.ts";
import { plural } from "../../../../plural.ts";
import type { Decision } from "../../views/decision.ts";
import type { Overview } from "../../views/overview.ts";
import { actions } from "../actions.ts";
import { get } from "../api.ts";
import { clusterPanel } from "../cluster-panel.ts";
import { h } from "../dom.ts";
import { feedList, liveCard } from "../live-parts.ts";
import { empty, meter, money, muted, panel, prose, statusBadge, tile, workLink, workRows } from "../parts.ts";
import type { Screen, State } from "../state.ts";

const FIRST_STEPS = ['tightship do "Describe the change" --cap 2', 'tightship sprint start --milestone "A larger aim"'];

export const overviewScreen: Screen = async () => {
  const view = await get<Overview>("overview");
  const waiting = view.counts.blocked + view.counts.failed;
  return { title: waiting > 0 ? `(${waiting}) ${view.project}` : view.project, draw: (state) => draw(view, state) };
};

function tiles({ counts, backlog, day_cap, last_24h }: Overview) {
  const waiting = counts.blocked + counts.failed;
  const ready = (backlog.pending ?? 0) + (backlog.carried_over ?? 0);
  return h(
    "div.tiles",
    tile("Running", counts.running, muted(`${plural(ready, "item")} in the backlog`)),
    tile("Waiting for you", waiting, muted(`${counts.completed.toLocaleString("en")} completed`)),
    tile("Last 24 hours", money(last_24h.spend), muted(plural(last_24h.spend.calls, "model call"))),
    tile(
      "Today's cap",
      [formatUsd(day_cap.used), h("small", ` of ${formatUsd(day_cap.usd)}`)],
      meter(day_cap.used / day_cap.usd || 0, "Share of today's cap"),
    ),
  );
}

function decisionCard(state: State, work: Decision) {
  return h(
    "article.card.waiting",
    { key: work.id },
    h("header", h("h3.grow", workLink(work)), h("span.id", work.id), statusBadge(work)),
    actions(state, work),
  );
}

function draw(view: Overview, state: State) {
  const { works, feed } = state.pulse.live;
  const { waiting, recent, paused_roles } = view;
  const running = works.filter(({ id }) => !waiting.some((work) => work.id === id));
  const more = view.counts.blocked + view.counts.failed - waiting.length;
  const title = recent.length === 0 ? "No work yet" : "Nothing is running";
  return [
    h("h1", view.project),
    paused_roles.map((role) =>
      h("p.banner", `The ${role} is paused. Its steps wait for `, h("code", `tightship start --agent ${role}`)),
    ),
    view.cluster?.problems.map((problem) => h("p.banner", prose(problem))),
    tiles(view),
    h(
      "div.columns",
      h(
        "div.stack",
        running.map(liveCard),
        waiting.map((work) => decisionCard(state, work)),
        more > 0 && h("a", { href: "#/work?show=open" }, `${more.toLocaleString("en")} more are waiting`),
        running.length + waiting.length === 0 &&
          h(
            "section.panel",
            empty(title, "Start some from a terminal, and it appears here as it happens.", ...FIRST_STEPS),
          ),
        view.cluster && clusterPanel(view.cluster),
        recent.length > 0 && panel("Recent work", h("a", { href: "#/work" }, "See all"), workRows(recent)),
      ),
      panel(
        "Activity",
        null,
        feed.length > 0 ? feedList(feed) : empty("All quiet", "File changes, commands and messages stream in here."),
      ),
    ),
  ];
}
