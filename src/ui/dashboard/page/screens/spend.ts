import { formatUsd } from "../../../../cost/caps.ts";
import { formatSpend } from "../../../../cost/spend.ts";
import { plural } from "../../../../plural.ts";
import { percent, tokenCount } from "../../../live/figures.ts";
import type { SpendView } from "../../views/spend.ts";
import { get } from "../api.ts";
import { barList, columnChart } from "../charts.ts";
import { h } from "../dom.ts";
import { choices, empty, money, muted, panel, tile, words, workLink } from "../parts.ts";
import type { Screen } from "../state.ts";

const PERIODS = [7, 30, 90, 365];

export const spendScreen: Screen = async ({ query }) => {
  const view = await get<SpendView>(`spend?${query}`);
  const links = PERIODS.map((days) => ({
    text: `${days} days`,
    href: `#/spend?days=${days}`,
    chosen: days === view.by_day.length,
  }));
  const nothing = empty(
    "Nothing was spent in this time",
    "Every model call is counted here, by day, role and model. To see a price first:",
    'tightship estimate "Describe the change"',
  );
  const content = [
    h("div.heading", h("h1", "Spend"), choices("Period", links)),
    view.total.spend.calls === 0 ? h("section.panel", nothing) : charts(view),
  ];
  return { title: "Spend", draw: () => content };
};

function charts({ total, by_day, by_role, by_model, estimates }: SpendView) {
  const { tokens } = total;
  const [busiest = total] = by_day.toSorted((a, b) => b.spend.usd - a.spend.usd || b.spend.calls - a.spend.calls);
  const days = (value: (day: SpendView["by_day"][number]) => { value: number; text: string }) =>
    by_day.map((day) => ({ day: day.name, worked: day.spend.calls > 0, ...value(day) }));
  const shares = (groups: SpendView["by_role"], name: (text: string) => string) =>
    barList(groups.map((group) => ({ label: name(group.name), value: group.spend.usd, text: money(group.spend) })));
  return [
    h(
      "div.tiles",
      tile("Total", money(total.spend), muted(plural(total.spend.calls, "model call"))),
      tile(
        "Busiest day",
        money(busiest.spend),
        muted(`${plural(by_day.filter(({ spend }) => spend.calls > 0).length, "day")} with work`),
      ),
      tile(
        "Tokens",
        tokens ? tokenCount(tokens.input + tokens.output) : "–",
        muted(tokens ? `${tokenCount(tokens.input)} in, ${tokenCount(tokens.output)} out` : "No usage was reported"),
      ),
      tile("Cache hits", tokens ? percent(tokens.cache_hit_rate) : "–", muted("of input tokens")),
    ),
    h(
      "div.grid",
      panel(
        "Spend by day",
        null,
        columnChart(
          days(({ spend }) => ({ value: spend.usd, text: formatSpend(spend) })),
          { tone: "busy", format: formatUsd },
        ),
      ),
      panel(
        "Cache hits by day",
        null,
        columnChart(
          days(({ tokens }) => ({
            value: tokens?.cache_hit_rate ?? 0,
            text: tokens ? percent(tokens.cache_hit_rate) : "no usage",
          })),
          { tone: "good", format: percent, top: 1 },
        ),
      ),
      panel("By role", null, shares(by_role, words)),
      panel("By model", null, shares(by_model, String)),
    ),
    panel(
      "Estimate against actual",
      estimates.length > 0 && muted("The band runs from small todos to large"),
      estimatesChart(estimates),
    ),
  ];
}

function estimatesChart(rows: SpendView["estimates"]) {
  if (rows.length === 0)
    return empty("No estimates yet", "Each sprint is estimated when it is planned, and compared here with its bill.");
  const top = Math.max(...rows.flatMap(({ estimate, spend }) => [estimate.large, spend.usd]));
  const lines = rows.map(({ estimate, spend, ...work }) =>
    h(
      "li",
      h("span.clip", workLink(work)),
      h(
        "div.range",
        { "aria-hidden": "true" },
        h("span.band", { share: estimate.large / top }, h("span", { share: estimate.small / estimate.large })),
        h("span.expected", { share: estimate.medium / top }),
        h("span.actual", { share: spend.usd / top }),
      ),
      h(
        "span.amount",
        money(spend),
        h("small", `${work.status === "completed" ? "" : " so far"} against ${formatUsd(estimate.medium)}`),
      ),
    ),
  );
  return h("ul.bars.estimates", lines);
}
