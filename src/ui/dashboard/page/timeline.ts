import { shortModel } from "../../live/figures.ts";
import { duration } from "../../text.ts";
import type { Detail } from "../views/detail.ts";
import { h } from "./dom.ts";
import { empty, mark, money, panel, prose, words } from "./parts.ts";

type Step = Detail["timeline"][number];

function gateOutput({ command, status, flaky, output }: Step["gates"][number]) {
  return h(
    "details",
    h(
      "summary",
      "Output of ",
      h("code", command),
      status !== "passed" && ` (${words(status)})`,
      flaky && " (passed on a second run)",
    ),
    h("pre", { tabindex: 0 }, output.trim() || "It printed nothing."),
  );
}

function stepRow(step: Step, numbered: boolean) {
  const { status, good, model, todo, summary, gates } = step;
  const tone = status === "running" ? "busy" : status === "stopped" ? "quiet" : good ? "good" : "bad";
  return h(
    "li",
    mark(tone, step.outcome || status),
    h(
      "div.grow",
      h(
        "p.line",
        h("strong.who", words(step.step)),
        numbered && todo !== null && h("span.id", `#${todo}`),
        h(
          "span.muted.grow",
          model && h("span.wide", `${shortModel(model)}  `),
          status !== "running" && duration(step.ms),
        ),
        step.spend.calls > 0 && h("span.amount", money(step.spend)),
      ),
      summary && h("p.text.long", prose(summary)),
      gates.map(gateOutput),
    ),
  );
}

export function timelinePanel({ timeline, todos }: Detail) {
  const steps = timeline.map((step) => stepRow(step, todos.length > 1));
  return panel(
    "Timeline",
    null,
    steps.length > 0 ? h("ol.timeline", steps) : empty("No steps yet", "Each appears as it starts."),
  );
}
