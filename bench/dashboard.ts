import { submit, tool } from "../src/scripted/by-step.ts";
import { openBrowser } from "../test/support/browser.ts";
import { startDashboard } from "../test/support/dashboard.ts";
import { fillHistory } from "../test/support/history.ts";
import { smallProject, write } from "../test/support/small-project.ts";
import { type Figure, median, timeOf } from "./figure.ts";

/**
 * A year of 10,000 requests of ten calls each. A screen's time runs from opening its address in a new tab of headless
 * Chromium, with nothing cached, until its data is on the page. Each is the median of five. It needs chromium on PATH.
 */

const REQUESTS = 10_000;

export async function run(): Promise<Figure[]> {
  const reads = ["Makefile", "greeting.txt", "test/check.sh"].map((path) => tool("read", { path }));
  const turns = [
    tool("list"),
    tool("search", { pattern: "hello" }),
    ...reads,
    write("greeting.txt", "hello world\n"),
    submit(),
  ];
  const project = await smallProject({ developer_build: turns });
  const work = await fillHistory(project, REQUESTS);
  const [{ rows }] = project.query("SELECT count(*) AS rows FROM ledger");
  const { origin, token, call } = await startDashboard(project);
  const browser = await openBrowser();
  const figures: Figure[] = [{ name: "Ledger rows", value: rows, unit: "", target: { atLeast: 100_000 } }];

  const screens = [
    ["Overview", "", ".rows li"],
    ["Board", "board", ".ticket"],
    ["Work, the last page", `work?page=${REQUESTS / 25}`, ".rows li"],
    ["One request, with its diff", `work/${work.id}`, ".diff"],
    ["Spend, 30 days", "spend", ".plot span"],
    ["Spend, the whole year", "spend?days=366", ".plot span"],
  ];
  for (const [name, address, ready] of screens) {
    const times = [];
    for (let run = 0; run < 5; run++) {
      const page = await browser.newPage();
      await page.addInitScript((value) => localStorage.setItem("token", value), token);
      await page.goto(`${origin}/#/${address}`, { waitUntil: "commit" });
      const shown = await page.waitForFunction(
        (selector) => document.querySelector(selector) && performance.now(),
        ready,
      );
      times.push(await shown.jsonValue());
      await page.close();
    }
    figures.push({ name, value: median(times), unit: "ms", target: { atMost: 1_000 } });
  }
  figures.push({
    name: "One scrape of /metrics",
    value: await timeOf(async () => (await call("/metrics")).text(), 5),
    unit: "ms",
  });
  return figures;
}
