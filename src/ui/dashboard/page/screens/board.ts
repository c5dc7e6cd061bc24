import { plural } from "../../../../plural.ts";
import type { TodoStage } from "../../../../workflow/todo.ts";
import type { Board } from "../../views/board.ts";
import { orderButton, orderError } from "../actions.ts";
import { get } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { badge, muted, words, workLink } from "../parts.ts";
import type { Screen, State } from "../state.ts";

const HINTS = {
  Planned: "Todos wait here for their turn.",
  Building: "No developer is at work.",
  Checking: "Gates, review and QA happen here.",
  Done: "Nothing has landed yet.",
};

function columnOf(stage: TodoStage): keyof typeof HINTS {
  if (stage === "waiting") return "Planned";
  if (stage === "done") return "Done";
  return ["guidance", "design", "rescope", "build"].includes(stage) ? "Building" : "Checking";
}

function column(title: string, count: number, cards: Child, hint: Child) {
  return h(
    "section.lane",
    h("h2", title, h("span.count", count.toLocaleString("en"))),
    count > 0 ? h("ul", cards) : h("p.muted.hint", hint),
  );
}

function itemCard(state: State, { id, title, kind, status, reason }: Board["items"][number]) {
  const waits = status === "proposed" || status === "blocked";
  return h(
    "li.ticket",
    { key: id },
    h("p", title),
    reason && h("p.muted.brief", reason),
    h("p.tags", h("span.id", id), badge("quiet", kind), status !== "pending" && badge("warn", words(status))),
    waits &&
      h(
        "div.controls",
        orderButton(state, "", "Approve", { type: "backlog_set", id, action: "approve" }),
        orderButton(state, ".danger", "Drop", { type: "backlog_set", id, action: "drop" }),
      ),
    orderError(state, id),
  );
}

function todoCard({ work, number, title, stage, blocked, commit, revisions, running }: Board["todos"][number]) {
  const moving = stage !== "waiting" && stage !== "done" && !blocked;
  return h(
    "li.ticket",
    { key: `${work}/${number}` },
    h("p", workLink({ id: work, title })),
    blocked && h("p.muted.brief", blocked),
    h(
      "p.tags",
      h("span.id", `${work} #${number}`),
      moving && (running ? badge("busy", words(stage)) : badge("quiet", "stopped")),
      blocked && badge("warn", "blocked"),
      commit && badge("good", commit.slice(0, 7)),
      revisions > 0 && badge("quiet", plural(revisions, "revision")),
    ),
  );
}

export const boardScreen: Screen = async () => {
  const { items, item_count, todos } = await get<Board>("board");
  const rest = item_count - items.length;
  const draw = (state: State) => [
    h("div.heading", h("h1", "Board"), muted("The backlog, and the todos of the newest work")),
    h(
      "div.board",
      column(
        "Backlog",
        item_count,
        [
          items.map((item) => itemCard(state, item)),
          rest > 0 && h("li.muted.hint", `${rest} more: `, h("code", "tightship backlog list")),
        ],
        ["Add to it with ", h("code", 'tightship backlog add "TEXT"')],
      ),
      Object.entries(HINTS).map(([title, hint]) => {
        const here = todos.filter(({ stage }) => columnOf(stage) === title);
        return column(title, here.length, here.map(todoCard), hint);
      }),
    ),
  ];
  return { title: "Board", draw };
};
