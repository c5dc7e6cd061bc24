import type { Config } from "../config/schema.ts";
import type { DisplaySettings } from "../config/sections/display.ts";
import type { Update } from "../coordinator/updates.ts";
import { readStore } from "../store/database.ts";
import type { Terminal } from "../ui/terminal/terminal.ts";
import { oneLine } from "../ui/text.ts";
import { jobLine, wentWell } from "../ui/work-text.ts";
import { viewJob } from "../ui/work-view.ts";
import type { Invocation } from "./invocation.ts";

export interface Display extends Terminal {
  take(update: Update): void;
  close(): Promise<void>;
}

interface DisplayOptions {
  /** The work that is running already. */
  active: readonly string[];
  overrides?: Partial<DisplaySettings>;
  /** What a terminal shows while nothing runs. */
  idle?: string;
}

export function progressStream({ json }: Invocation): NodeJS.WriteStream & { fd: number } {
  return json ? process.stderr : process.stdout;
}

export function isOnTerminal(invocation: Invocation): boolean {
  return progressStream(invocation).isTTY === true && invocation.env.TERM !== "dumb";
}

/** A line for each job that ends, and below them the live view if a terminal is there to draw it. */
export async function openDisplay(invocation: Invocation, options: DisplayOptions): Promise<Display> {
  const stream = progressStream(invocation);
  const nothing = async () => {};
  const { viewerConfig } = await import("../ui/live/viewer-config.ts");
  const own = await viewerConfig(invocation.workspace, invocation.env);
  const settings = { ...own.progress_display, ...options.overrides };
  const drawn = settings.enabled && isOnTerminal(invocation);
  const live = drawn ? await openLiveView(invocation, options, { ...own, progress_display: settings }) : undefined;
  const display = live ?? { say: invocation.say, take() {}, show: nothing, hide: nothing, close: nothing };
  return {
    ...display,
    take(update) {
      display.take(update);
      if (update.type === "activity" && update.activity.type === "tool" && settings.log_level === "debug")
        display.say(`  ${oneLine(`${update.activity.tool} ${update.activity.target}`, 200)}`);
      if (update.type === "job_ended" && !(settings.log_level === "warning" && wentWell(update.job)))
        display.say(jobLine(viewJob(update.job, update.spend), stream.columns || 120, update.work.startsWith("s-")));
      if (update.type === "notice") display.say(`! ${oneLine(update.text, 400)}`);
    },
  };
}

async function openLiveView(invocation: Invocation, options: DisplayOptions, config: Config): Promise<Display> {
  const { workspace, env } = invocation;
  const [{ createLive }, { openTerminal }] = await Promise.all([
    import("../ui/live/live.ts"),
    import("../ui/terminal/terminal.ts"),
  ]);
  const settings = config.progress_display;
  const store = readStore(workspace.databaseFile);
  const live = createLive({ read: (query) => store.transaction(() => query(store)), config: () => config });
  live.reset(options.active);
  const stream = progressStream(invocation);
  const terminal = await openTerminal({ stream, env, settings, view: live.view, idle: options.idle });
  return {
    ...terminal,
    take: live.take,
    async close() {
      await terminal.hide();
      store.close();
    },
  };
}
