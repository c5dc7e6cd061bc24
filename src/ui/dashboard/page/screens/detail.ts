import { formatUsd } from "../../../../cost/caps.ts";
import { plural } from "../../../../plural.ts";
import { percent, tokenCount } from "../../../live/figures.ts";
import { ago, duration } from "../../../text.ts";
import type { Detail } from "../../views/detail.ts";
import type { Diff } from "../../views/diff.ts";
import { actions } from "../actions.ts";
import { get } from "../api.ts";
import { diffPanel } from "../diff.ts";
import { h } from "../dom.ts";
import { decisionsPanel, requirementsPanel, todosPanel } from "../evidence.ts";
import { agents, pipeline } from "../live-parts.ts";
import { badge, meter, money, muted, panel, statusBadge, tile, workLink } from "../parts.ts";
import { reviewPanels } from "../review.ts";
import type { Screen, State } from "../state.ts";
import { timelinePanel } from "../timeline.ts";

/** A diff costs git some work, so it is asked for again only when the work's state has changed, or after an error. */
let kept: { key: string; diff: Diff | Error } | undefined;

export const detailScreen: Screen = async ({ id }) => {
  const work = await get<Detail>(`work/${id}`);
  const key = `${id} ${work.updated_at}`;
  if (kept?.key !== key || kept.diff instanceof Error)
    kept = { key, diff: await get<Diff>(`work/${id}/diff`).catch((error: Error) => error) };
  const { diff } = kept;
  return { title: work.title, draw: (state) => draw(work, diff, state) };
};

function tiles({ spend, decision: { cap_usd }, tokens, sprint, timeline, model_steps, stance }: Detail) {
  const estimate = sprint?.estimate;
  return h(
    "div.tiles",
    tile(
      "Cost",
      [money(spend), cap_usd !== null && h("small", ` of ${formatUsd(cap_usd)}`)],
      cap_usd !== null && meter((spend.usd + spend.heldUsd) / cap_usd || 0, "Share of the cap"),
    ),
    estimate
      ? tile(
          "Estimate",
          formatUsd(estimate.medium),
          muted(`${formatUsd(estimate.small)} to ${formatUsd(estimate.large)}`),
        )
      : tile("Model steps", model_steps, muted(plural(spend.calls, "call"))),
    tile(
      "Cache hits",
      tokens ? percent(tokens.cache_hit_rate) : "–",
      muted(tokens ? `${tokenCount(tokens.input)} in, ${tokenCount(tokens.output)} out` : "No usage was reported"),
    ),
    tile("Time in steps", duration(timeline.reduce((sum, { ms }) => sum + ms, 0)), muted(`Stance ${stance}`)),
  );
}

function sprintsPanel({ sprints }: NonNullable<Detail["goal"]>) {
  const rows = sprints.map(({ id, milestone, state, commits, cost_usd }) =>
    h(
      "li",
      h("div.grow", workLink({ id, title: milestone }), muted(plural(commits, "commit"))),
      badge("quiet", state),
      h("span.amount", formatUsd(cost_usd)),
    ),
  );
  return panel("Sprints", null, h("ul.rows", rows));
}

function draw(work: Detail, diff: Diff | Error, state: State) {
  const live = state.pulse.live.works.find(({ id }) => id === work.id);
  const controls = actions(state, work.decision);
  const { branch, commit, merged, review, findings, files, published } = work;
  return [
    h(
      "div.heading",
      h(
        "div.grow",
        h("h1", work.title),
        muted(`${work.kind} · `, h("span.id", work.id), ` · started ${ago(Date.parse(work.created_at), Date.now())}`),
      ),
      statusBadge(work),
    ),
    h(
      work.status === "blocked" ? "section.card.waiting" : "section.card",
      live && [pipeline(live), agents(live)],
      controls,
      (!controls || commit) &&
        h(
          "p.text",
          !controls && `${work.reason || "It is finished."} `,
          branch &&
            commit && [
              merged ? "Merged into your branch from " : "Take it with ",
              h("code", merged ? branch : `git merge ${branch}`),
            ],
        ),
      published && h("p.text", review ? "Comment: " : "Pull request: ", published),
    ),
    tiles(work),
    h(
      "div.columns.even",
      timelinePanel(work),
      h(
        "div.stack",
        work.task !== work.title &&
          work.task &&
          panel("Task", null, h("p.text.long.inset", { tabindex: 0 }, work.task)),
        work.document && panel("Result", null, h("p.text.long.inset", { tabindex: 0 }, work.document)),
        review && findings && files && reviewPanels({ review, findings, files }, work.status === "running"),
        work.squad && decisionsPanel(work.squad),
        work.goal && sprintsPanel(work.goal),
        work.sprint && requirementsPanel(work.sprint),
        !work.decision.plan && todosPanel(work.todos),
        diffPanel(work.id, diff),
      ),
    ),
  ];
}
