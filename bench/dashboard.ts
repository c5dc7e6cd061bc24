import { submit, tool } from "../src/scripted/by-step.ts";
import { openBrowser } from "../test/support/browser.ts";
import { startDashboard } from "../test/support/dashboard.ts";
import { fillHistory } from "../test/support/history.ts";
import { smallProject, write } from "../test/support/small-project.ts";
import { type Figure, median, timeOf } from "./figure.ts";

/**
 * A workspace holds a year of requests of ten calls each. A route's time is one whole HTTP request to
 * `tightship dashboard`, or for the live stream its first line: the median of nine. The order is a `resume` of completed
 * work, which takes the workspace's lock and changes nothing; in the empty workspace it is refused.
 *
 * Screens are timed in the large workspace, from opening the address in a new tab of headless Chromium, with nothing
 * cached, until its data is on the page: the median of five. That needs chromium on PATH.
 */

const SIZES = [
  { name: "empty", requests: 0, files: 0 },
  { name: "usual", requests: 1_000, files: 5_000 },
  { name: "large", requests: 10_000, files: 50_000 },
];
const PAGE = 25;

export async function run(): Promise<Figure[]> {
  const reads = ["Makefile", "greeting.txt", "test/check.sh"].map((path) => tool("read", { path }));
  const turns = [
    tool("list"),
    tool("search", { pattern: "hello" }),
    ...reads,
    write("greeting.txt", "hello world\n"),
    submit(),
  ];
  const figures: Figure[] = [];
  for (const size of SIZES) {
    const sources = Array.from({ length: size.files }, (_, n) => [
      `src/${n % 250}/file-${n}.js`,
      `export default ${n};\n`,
    ]);
    const project = await smallProject({ developer_build: turns }, { files: Object.fromEntries(sources) });
    const id = size.requests > 0 ? (await fillHistory(project, size.requests)).id : undefined;
    const dashboard = await startDashboard(project);
    const place = { ...dashboard, id, lastPage: size.requests / PAGE || 1 };
    figures.push(...(await timeRoutes(place, size.name)));
    if (size !== SIZES.at(-1)) continue;
    const [{ rows }] = project.query("SELECT count(*) AS rows FROM ledger");
    figures.push({ name: "Ledger rows, large", value: rows, unit: "", target: { atLeast: 100_000 } });
    figures.push(...(await timeScreens(place)));
  }
  return figures;
}

async function timeRoutes({ call, give, id, lastPage }, size: string): Promise<Figure[]> {
  const get = (path) => async () => {
    const response = await call(path);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    const reader = response.body.getReader();
    while (!(await reader.read()).done && path !== "/api/live");
    await reader.cancel();
  };
  const routes = {
    "The page": get("/"),
    "Its script": get("/page.js"),
    live: get("/api/live"),
    overview: get("/api/overview"),
    board: get("/api/board"),
    work: get("/api/work"),
    "work, open": get("/api/work?show=open"),
    "work, the last page": get(`/api/work?page=${lastPage}`),
    ...(id && { "work/ID": get(`/api/work/${id}`), "work/ID/diff": get(`/api/work/${id}/diff`) }),
    "spend, 30 days": get("/api/spend"),
    "spend, the whole year": get("/api/spend?days=366"),
    command: async () => (await give({ type: "resume", id: id ?? "r-none" })).text(),
    metrics: get("/metrics"),
  };
  const figures: Figure[] = [];
  for (const [name, ask] of Object.entries(routes))
    figures.push({ name: `${name}, ${size}`, value: await timeOf(ask), unit: "ms" });
  return figures;
}

async function timeScreens({ origin, token, id, lastPage }): Promise<Figure[]> {
  const browser = await openBrowser();
  const screens = [
    ["Overview", "", ".rows li"],
    ["Board", "board", ".ticket"],
    ["Work, the last page", `work?page=${lastPage}`, ".rows li"],
    ["One request, with its diff", `work/${id}`, ".diff"],
    ["Spend, 30 days", "spend", ".plot span"],
    ["Spend, the whole year", "spend?days=366", ".plot span"],
  ];
  const figures: Figure[] = [];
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
    figures.push({ name: `Screen: ${name}`, value: median(times), unit: "ms", target: { atMost: 1_000 } });
  }
  return figures;
}
