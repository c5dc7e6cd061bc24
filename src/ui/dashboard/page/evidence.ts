import type { Level } from "../../../workflow/vocabulary.ts";
import type { Detail } from "../views/detail.ts";
import { type Child, h } from "./dom.ts";
import { badge, LEVEL_TONES, mark, muted, panel, prose, words } from "./parts.ts";

const RESULT_TONES = { pass: "good", fail: "bad", not_checked: "quiet" } as const;

export function findingRow(
  { severity, path, message }: { severity: Level; path: string; message: string },
  ...more: Child[]
) {
  return h(
    "li",
    badge(LEVEL_TONES[severity], severity),
    h("div.grow", path && h("code", path), h("p.text", prose(message)), more),
  );
}

function todoSection(todo: Detail["todos"][number]) {
  const state = todo.commit
    ? badge("good", todo.commit.slice(0, 7))
    : badge(todo.blocked ? "warn" : "quiet", words(todo.stage));
  return h(
    "div.inset.part",
    h(
      "header",
      h("h3.grow", `${todo.number}. ${todo.title}`),
      badge(LEVEL_TONES[todo.risk], `${todo.risk} risk`),
      state,
    ),
    h(
      "ul.checks",
      todo.criteria.map(({ criterion, result, evidence }) =>
        h(
          "li",
          mark(RESULT_TONES[result], words(result)),
          h("div.grow", h("p", criterion), evidence && h("p.muted.text", prose(evidence))),
        ),
      ),
      todo.findings.map((finding) => findingRow(finding)),
      todo.guarded.map(({ path, reason }) =>
        h("li", mark("warn", "changes a check"), h("p.grow", h("code", path), ` ${reason}`)),
      ),
    ),
  );
}

export function todosPanel(todos: Detail["todos"]): Child {
  return todos.length > 0 && panel("Todos and evidence", null, todos.map(todoSection));
}

export function requirementsPanel({ requirements, closed }: NonNullable<Detail["sprint"]>): Child {
  const rows = requirements.map(({ text, met, todos }) =>
    h(
      "li",
      met ? mark("good", "met") : closed ? mark("bad", "not met") : mark("quiet", "open"),
      h("div.grow", h("p.text.long", text), muted(todos.length > 0 ? `Todo ${todos.join(", ")}` : "No todo yet")),
    ),
  );
  return rows.length > 0 && panel("Requirements", null, h("ul.checks.inset", rows));
}

export function decisionsPanel({ decisions }: NonNullable<Detail["squad"]>): Child {
  const rows = decisions.map(({ by, round, text }) =>
    h("li", h("div.grow", h("p.text", prose(text)), muted(`${by}, round ${round}`))),
  );
  return rows.length > 0 && panel("Decisions", null, h("ul.checks.inset", rows));
}
