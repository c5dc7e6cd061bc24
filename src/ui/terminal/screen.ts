import { createWriteStream } from "node:fs";

/** Erasing from the window's first cell would count as clearing it, and tmux would copy each frame to the scrollback. */
const ERASE_BELOW = "\r\x1b[K\x1b[C\x1b[J\r";
/** A terminal that knows these shows all that lies between them at once, without flicker. */
const [HOLD, SHOW] = ["\x1b[?2026h", "\x1b[?2026l"];
const [SAVE_CURSOR, RESTORE_CURSOR, NEXT_LINE] = ["\x1b7", "\x1b8", "\r\x1b[B"];
const [NO_WRAP, WRAP] = ["\x1b[?7l", "\x1b[?7h"];

/**
 * Draws a frame below the scrollback. The cursor rests on the line above the frame, so one code erases the frame
 * however a resize has rewrapped it, and no mode is left to restore if the process is killed.
 * Ink's own renderer counts the lines instead, and wipes the scrollback when a window becomes shorter than the frame.
 */
export function openScreen(fd: number) {
  // `process.stdout` blocks on a terminal that has stopped reading, as after Ctrl-S, and the work would stop with it.
  const stream = createWriteStream("", { fd, autoClose: false }).on("error", () => {});
  let shown = "";
  let written: Promise<unknown> = Promise.resolve();
  return {
    /** `above` goes into the scrollback. */
    draw(frame: string, above = ""): void {
      if (stream.errored || (above === "" && frame === shown)) return;
      shown = frame;
      const body = frame && below(frame.split("\n"));
      written = new Promise((resolve) => stream.write(`${HOLD}${ERASE_BELOW}${above}${body}${SHOW}`, resolve));
    },
    isBehind: () => stream.writableLength > 0,
    caughtUp: () => written,
  };
}

/** Only the empty room scrolls, so a frame that was made for a taller window leaves none of itself in the scrollback. */
function below(lines: readonly string[]): string {
  const room = `${"\n".repeat(lines.length)}\x1b[${lines.length}A`;
  return `${room}${SAVE_CURSOR}${NO_WRAP}${NEXT_LINE}${lines.join(NEXT_LINE)}${RESTORE_CURSOR}${WRAP}`;
}
