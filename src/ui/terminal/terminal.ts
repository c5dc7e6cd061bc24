import type { WriteStream } from "node:tty";
import { stripVTControlCharacters } from "node:util";
import type { Env } from "../../config/env.ts";
import type { DisplaySettings } from "../../config/sections/display.ts";
import type { LiveView } from "../live/live.ts";
import { openScreen } from "./screen.ts";

export interface Terminal {
  /** Prints into the scrollback, above the live view. */
  say(text: string): void;
  /** Takes the live view off the screen, until `show`. Resolves when all has been written. */
  hide(): Promise<void>;
  show(): void;
}

export async function openTerminal(options: {
  stream: WriteStream & { fd: number };
  env: Env;
  settings: DisplaySettings;
  view(): LiveView;
  idle?: string;
}): Promise<Terminal> {
  const { stream, settings, idle } = options;
  const { frameOf, markedLine } = await inProduction(() => import("./frame.tsx"));
  const screen = openScreen(stream.fd);
  const coloured = options.env.NO_COLOR ? stripVTControlCharacters : (text: string) => text;
  let timer: NodeJS.Timeout | undefined;
  let frame = "";
  let tick = 0;

  function draw(): void {
    if (screen.isBehind()) return;
    const size = { columns: stream.columns || 80, rows: (stream.rows || 24) - 2 };
    frame = coloured(frameOf(options.view(), { ...size, settings, idle, now: Date.now(), tick: tick++ }));
    screen.draw(frame);
  }

  return {
    say: (text) => screen.draw(frame, `${coloured(markedLine(text, stream.columns || 80))}\n`),
    show() {
      if (timer) return;
      timer = setInterval(draw, 1000 / settings.refresh_rate).unref();
      stream.on("resize", draw);
      draw();
    },
    async hide() {
      clearInterval(timer);
      timer = undefined;
      stream.off("resize", draw);
      frame = "";
      screen.draw(frame);
      await screen.caughtUp();
    },
  };
}

/** React reads this as it loads. Its development build is slower, and keeps a timing of every render for ever. */
async function inProduction<Module>(load: () => Promise<Module>): Promise<Module> {
  const before = process.env.NODE_ENV;
  process.env.NODE_ENV = "production";
  try {
    return await load();
  } finally {
    if (before === undefined) delete process.env.NODE_ENV;
    else process.env.NODE_ENV = before;
  }
}
