import { formatSpend, type Spend } from "../../../cost/spend.ts";
import { ago } from "../../text.ts";
import type { WorkSummary } from "../../work-summary.ts";
import { type Child, h } from "./dom.ts";

export type Tone = "good" | "bad" | "warn" | "busy" | "quiet";

const STATUS_TONES = {
  running: "busy",
  completed: "good",
  blocked: "warn",
  failed: "bad",
  cancelled: "quiet",
} as const;
const CAUSES: Record<string, string> = {
  confirmation: "plan to confirm",
  question: "has a question",
  cap: "at its cap",
};
const MARKS = { good: "✓", bad: "✕", warn: "!", busy: "", quiet: "–" };
export const LEVEL_TONES = { low: "quiet", medium: "warn", high: "bad" } as const;

export function words(name: string): string {
  return name.replaceAll("_", " ").replace(/\bqa\b/, "QA");
}

export function badge(tone: Tone, text: string) {
  return h(`span.badge.${tone}`, text);
}

export function mark(tone: Tone, label: string) {
  return h(`span.mark.${tone}`, { role: "img", "aria-label": label, title: label }, MARKS[tone]);
}

export function statusBadge({ status, cause }: Pick<WorkSummary, "status" | "cause">) {
  return badge(STATUS_TONES[status], status === "blocked" && cause ? (CAUSES[cause] ?? words(cause)) : status);
}

export function meter(share: number, label: string, tone: Tone = share >= 0.8 ? "warn" : "busy") {
  const value = { "aria-valuenow": Math.min(Math.round(share * 100), 100), "aria-label": label };
  return h(`div.meter.${tone}`, { role: "meter", ...value }, share > 0 && h("span", { share }));
}

export function panel(title: string, aside: Child, ...content: Child[]) {
  return h("section.panel", h("header", h("h2", title), aside), content);
}

export function tile(label: string, value: Child, ...below: Child[]) {
  return h("div.tile", h("p.label", label), h("p.value", value), below);
}

export function empty(title: string, text: string, ...commands: string[]) {
  return h(
    "div.empty",
    h("h3", title),
    h("p", text),
    commands.map((command) => h("code", command)),
  );
}

export function muted(...text: Child[]) {
  return h("p.muted", text);
}

/** Text in which `backticks` mark code. That is all the markup that any text on the page gets. */
export function prose(text: string): Child {
  return text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, index) => (index % 2 === 1 ? h("code", part) : part));
}

export function workLink({ id, title }: { id: string; title: string }) {
  return h("a", { href: `#/work/${id}` }, title);
}

/** The amount, with what is not known of it in smaller type. */
export function money(spend: Spend): Child {
  const [, amount, rest] = /^(<?\$[\d.]+)?(.*)$/.exec(formatSpend(spend)) ?? [];
  return [amount, rest && h("small", rest)];
}

export function choices(label: string, links: { text: string; href: string; chosen: boolean }[]) {
  return h(
    "nav.choices",
    { "aria-label": label },
    links.map(({ text, href, chosen }) => h("a", { href, "aria-current": chosen && "true" }, text)),
  );
}

export function workRows(rows: readonly WorkSummary[]) {
  return h(
    "ul.rows",
    rows.map((work) =>
      h(
        "li",
        { key: work.id },
        h(
          "div.grow",
          workLink(work),
          muted(`${work.kind} · `, h("span.id", work.id), ` · ${ago(Date.parse(work.updated_at), Date.now())}`),
        ),
        statusBadge(work),
        h("span.amount", money(work.spend)),
      ),
    ),
  );
}
