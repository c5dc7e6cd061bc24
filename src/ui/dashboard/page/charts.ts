import { type Child, h } from "./dom.ts";
import { meter, type Tone } from "./parts.ts";

const dayFormat = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const dayName = (day = "") => dayFormat.format(new Date(day));

/** The least round number that is no lower than `value`, and whose half is round too. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value || 1));
  return Number((([1, 2, 3, 4, 6, 8].find((step) => step * power >= value) ?? 10) * power).toPrecision(1));
}

/** One column a day. The same numbers follow as a list, for keyboards, touch and screen readers. */
export function columnChart(
  days: { day: string; worked: boolean; value: number; text: string }[],
  options: { tone: Tone; format(value: number): string; top?: number },
) {
  const top = options.top ?? roundUp(Math.max(...days.map(({ value }) => value)));
  const columns = days.map(({ day, value, text }) =>
    h("div", { title: `${dayName(day)}: ${text}` }, value > 0 && h("span", { share: value / top })),
  );
  const numbers = days.filter(({ worked }) => worked).toReversed();
  return h(
    "div.inset",
    h(
      `div.chart.${options.tone}`,
      { "aria-hidden": "true" },
      h(
        "div.scale",
        [top, top / 2, 0].map((value) => h("span", options.format(value))),
      ),
      h("div.plot", columns),
      h(
        "div.days",
        [0, days.length >> 1, -1].map((index) => h("span", dayName(days.at(index)?.day))),
      ),
    ),
    h(
      "details",
      h("summary", "The numbers"),
      h(
        "ul.numbers",
        numbers.map(({ day, text }) => h("li", `${dayName(day)}: ${text}`)),
      ),
    ),
  );
}

export function barList(rows: { label: string; value: number; text: Child }[]) {
  const top = Math.max(...rows.map(({ value }) => value));
  return h(
    "ul.bars",
    rows.map(({ label, value, text }) =>
      h("li", h("span.clip", { title: label }, label), meter(value / top || 0, label, "busy"), h("span.amount", text)),
    ),
  );
}
