import { formatUsd } from "../../../cost/caps.ts";
import type { FeedEntry, Happening } from "../../live/feed.ts";
import { percent, shortModel, stopwatch, tokenCount } from "../../live/figures.ts";
import type { LiveAgent, LiveWork } from "../../live/live.ts";
import { type Child, h } from "./dom.ts";
import { mark, meter, money, muted, prose, words, workLink } from "./parts.ts";

const STATION_TONES = { pending: "quiet", active: "busy", passed: "good", failed: "bad" } as const;

export function pipeline({ stations }: LiveWork) {
  return h(
    "ol.pipeline",
    { "aria-label": "Pipeline" },
    stations.map(({ name, state }) =>
      h(`li.${state}`, { key: name }, mark(STATION_TONES[state], state), h("span", words(name))),
    ),
  );
}

function said({ kind, verb, text }: Happening): Child {
  return kind === "file" || kind === "tool"
    ? [`${verb} `, h("code", text)]
    : [verb && h("strong", `${words(verb)}: `), prose(text)];
}

function agentRow({ job, who, step, todo, model, since, action }: LiveAgent, numbered: boolean) {
  return h(
    "li",
    { key: job },
    mark("busy", "working"),
    h("strong.who", words(who)),
    h("span.grow.clip", numbered && todo !== null && h("span.id", `#${todo} `), action ? said(action) : words(step)),
    model && h("span.muted.wide", shortModel(model)),
    h("span.muted.number", stopwatch(Date.now() - since)),
  );
}

export function agents(work: LiveWork) {
  return h(
    "ul.agents",
    work.agents.map((agent) => agentRow(agent, work.todos.length > 1)),
    work.resting.length > 0 && h("li.muted", mark("quiet", "idle"), `Idle: ${work.resting.map(words).join(", ")}`),
  );
}

function gauge(label: string, value: Child, bar: Child) {
  return h("div.gauge", h("p", h("span.muted", label), h("span", value)), bar);
}

export function liveCard(work: LiveWork) {
  const { progress, spend, cap_usd, tokens } = work;
  return h(
    "article.card",
    { key: work.id },
    h(
      "header",
      h("h3.grow", workLink(work)),
      muted(h("span.id", work.id), ` · ${stopwatch(Date.now() - work.started_at)}`),
    ),
    pipeline(work),
    agents(work),
    h(
      "div.gauges",
      progress &&
        gauge(
          progress.unit,
          `${progress.done} of ${progress.total}`,
          meter(progress.done / progress.total, "Progress", "good"),
        ),
      gauge(
        "Spend",
        [money(spend), cap_usd !== null && ` of ${formatUsd(cap_usd)}`],
        cap_usd !== null && meter((spend.usd + spend.heldUsd) / cap_usd, "Share of the cap"),
      ),
      tokens &&
        gauge(
          `${tokenCount(tokens.input + tokens.output)} tokens`,
          `${percent(tokens.cache_hit_rate)} cached`,
          meter(tokens.cache_hit_rate, "Cache hit rate", "quiet"),
        ),
    ),
  );
}

export function feedList(feed: readonly FeedEntry[]) {
  return h(
    "ol.feed",
    { tabindex: 0, "aria-label": "Newest first" },
    feed
      .toReversed()
      .map((entry) =>
        h(
          `li.${entry.kind}`,
          { key: entry.number },
          h(
            "p.muted",
            h("span.who", words(entry.who) || "notice"),
            h("time", new Date(entry.at).toLocaleTimeString("en-GB")),
          ),
          h("p", said(entry)),
        ),
      ),
  );
}
