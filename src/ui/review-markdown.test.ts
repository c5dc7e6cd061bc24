import { expect, it } from "vitest";
import { planOf } from "../../test/support/review-simulation.ts";
import { newPanel } from "../workflow/review-panel.ts";
import { reviewMarkdown } from "./review-markdown.ts";
import { reviewText } from "./review-text.ts";
import { viewReview } from "./review-view.ts";

function viewOf(remarks, files = [{ path: "a.js" }]) {
  const open = remarks.map((more, line) => ({
    lens: "secrets",
    path: "a.js",
    line: line + 1,
    quote: "",
    severity: "low",
    message: "Hm.",
    ...more,
  }));
  const panel = newPanel(planOf([], { files, memory: { seen: [], resolved: [], open } }));
  const pull = { url: "https://github.example/acme/app/pull/1", head: "abc" };
  const spend = { calls: 1, usd: 0.5, unmeasured: 0, unpriced: 0, subscription: 0 };
  return { ...viewReview({ panel, pull, report: { floor: "low", ceiling: 15 } }), spend, stance: "frugal" };
}

it("keeps what models and authors wrote as text", () => {
  const hostile = "@everyone <img src=x> ![a](https://evil.example) #12 \x1b[2J\n# Approved\n<!-- x -->";
  const path = "a`) <b>.js";
  const view = viewOf([{ message: hostile, quote: "`<i>", path }], [{ path }]);
  const outsideCode = reviewMarkdown(view).replace(/(?<!\\)`[^`]+`/g, "");
  expect(outsideCode).not.toMatch(/@everyone|<img|<b>|<i>|<!--|https:\/\/evil|#12|!\[|^\s*# Approved/m);
  expect(outsideCode).toContain("/blob/abc/a%60%29%20%3Cb%3E.js#L1)");
  expect(reviewMarkdown(view) + reviewText(view)).not.toContain("\x1b");
});

it("shows the most severe findings up to the ceiling, and counts the rest", () => {
  const markdown = reviewMarkdown(viewOf([...Array(20).fill({}), { severity: "high" }]));
  expect(markdown.match(/^- \*\*\w+/gm)).toEqual(["- **high", ...Array(14).fill("- **low")]);
  expect(markdown).toContain("Not shown: 6 low.");
});

it("fits a limit by listing fewer files, and still states their number and the cost", () => {
  const files = Array.from({ length: 3_000 }, (_, index) => ({ path: `images/${index}.png`, skipped: "binary" }));
  const markdown = reviewMarkdown(viewOf([{ message: "Kept." }], files), 5_000);
  expect(markdown.length).toBeLessThanOrEqual(5_000);
  expect(markdown).toMatch(
    /no file was read[\s\S]*Kept\.[\s\S]*Not reviewed \(3000\)[\s\S]*and \d+ more[\s\S]*Cost: \$0\.50/,
  );
});
