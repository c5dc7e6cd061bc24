import { listen, Refused, takeToken } from "./api.ts";
import { render } from "./dom.ts";
import { empty } from "./parts.ts";
import { boardScreen } from "./screens/board.ts";
import { detailScreen } from "./screens/detail.ts";
import { listScreen } from "./screens/list.ts";
import { overviewScreen } from "./screens/overview.ts";
import { spendScreen } from "./screens/spend.ts";
import { shell } from "./shell.ts";
import type { Screen, State } from "./state.ts";

const SCREENS: Record<string, Screen> = { board: boardScreen, work: listScreen, spend: spendScreen };
const RETRY_MS = 2_000;
/** After each load the page rests this many times as long, so it takes a small share of the writer's time. */
const REST = 9;

const state: State = {
  connection: "connecting",
  pulse: { writer: null, version: -1, live: { works: [], feed: [] } },
  orders: new Map(),
  redraw,
};
let shown: (Awaited<ReturnType<Screen>> & { address: string }) | undefined;
let reloading = false;
let stale = false;
let listening = new AbortController();

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

function route() {
  const [, section = "", id = "", query = ""] = /^#\/([a-z]*)\/?([\w-]*)\??(.*)$/.exec(location.hash) ?? [];
  return { section: Object.hasOwn(SCREENS, section) ? section : "", id, query };
}

function redraw(): void {
  document.title = shown ? `${shown.title} · Tightship` : "Tightship";
  render(document.body, shell(state, route().section, shown?.address ?? "", shown?.draw(state)));
}

async function load(): Promise<void> {
  const address = location.hash;
  const { section, id, query } = route();
  const screen = section === "work" && id ? detailScreen : (SCREENS[section] ?? overviewScreen);
  const loaded = await screen({ id, query }).catch((error: Error) => {
    // What is on screen stays there while the server is away.
    if (shown?.address === address && error instanceof TypeError) return shown;
    return { title: "Not shown", draw: () => empty("This cannot be shown", error.message) };
  });
  if (address !== location.hash) return;
  shown = { ...loaded, address };
  redraw();
}

async function reload(): Promise<void> {
  stale = true;
  if (reloading) return;
  reloading = true;
  while (stale) {
    stale = false;
    const since = performance.now();
    await load();
    await pause(Math.min(Math.max((performance.now() - since) * REST, 200), 5_000));
  }
  reloading = false;
}

/** A browser allows a site few connections, so a tab that is hidden gives its own up. */
async function stayConnected(): Promise<void> {
  listening.abort();
  listening = new AbortController();
  const { signal } = listening;
  while (!document.hidden && !signal.aborted) {
    const error = await listen((pulse) => {
      if (pulse.version !== state.pulse.version) void reload();
      Object.assign(state, { pulse, connection: "live" });
      redraw();
    }, signal).catch((thrown: unknown) => thrown);
    if (signal.aborted) return;
    state.connection = error instanceof Refused ? "refused" : "lost";
    state.pulse = { writer: null, version: -1, live: { ...state.pulse.live, works: [] } };
    redraw();
    if (error instanceof Refused) return;
    await pause(RETRY_MS);
  }
}

addEventListener("hashchange", async () => {
  if (takeToken()) return stayConnected();
  const sameScreen = shown?.address.split("?")[0] === location.hash.split("?")[0];
  await load();
  if (sameScreen) return;
  document.querySelector("main")?.focus({ preventScroll: true });
  scrollTo(0, 0);
});
document.addEventListener("visibilitychange", stayConnected);
setInterval(() => state.pulse.live.works.length > 0 && redraw(), 1_000);
takeToken();
void reload();
void stayConnected();
redraw();
