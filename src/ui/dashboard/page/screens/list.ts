import type { List } from "../../views/list.ts";
import { get } from "../api.ts";
import { h } from "../dom.ts";
import { choices, empty, workRows } from "../parts.ts";
import type { Screen } from "../state.ts";

const STARTS: Record<string, string> = {
  sprints: 'tightship sprint start --milestone "A larger aim"',
  reviews: "tightship review",
};

export const listScreen: Screen = async ({ query }) => {
  const { work, show, filters, page, more } = await get<List>(`work?${query}`);
  const pageLink = (number: number, text: string) => h("a", { href: `#/work?show=${show}&page=${number}` }, text);
  const links = filters.map((text) => ({ text, href: `#/work?show=${text}`, chosen: text === show }));
  const start = STARTS[show] ?? 'tightship do "Describe the change"';
  const draw = () => [
    h("div.heading", h("h1", "Work"), choices("Filter", links)),
    h("section.panel", work.length > 0 ? workRows(work) : empty("Nothing here yet", "Start some with:", start)),
    (page > 1 || more) &&
      h(
        "nav.pager",
        { "aria-label": "Pages" },
        page > 1 && pageLink(page - 1, "← Newer"),
        h("span.muted", `Page ${page}`),
        more && pageLink(page + 1, "Older →"),
      ),
  ];
  return { title: "Work", draw };
};
