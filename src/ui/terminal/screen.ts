import type { WriteStream } from "node:tty";

const ERASE_BELOW = "\r\x1b[J";
/** A terminal that knows these shows all that lies between them at once, without flicker. */
const [HOLD, SHOW] = ["\x1b[?2026h", "\x1b[?2026l"];
const [NO_WRAP, WRAP] = ["\x1b[?7l", "\x1b[?7h"];

/**
 * Draws a frame below the scrollback. The cursor rests on the line above the frame, so one code erases the frame
 * however a resize has rewrapped it, and no mode is left to restore if the process is killed.
 * Ink's own renderer counts the lines instead, and wipes the scrollback when a window becomes shorter than the frame.
 */
export function openScreen(stream: WriteStream) {
  let shown = "";
  return {
    /** `above` goes into the scrollback. */
    draw(frame: string, above = ""): void {
      // A terminal that has stopped reading, as after Ctrl-S, misses frames.
      if (above === "" && (frame === shown || stream.writableNeedDrain)) return;
      shown = frame;
      const body = frame && `\n${NO_WRAP}${frame}${WRAP}\r\x1b[${frame.split("\n").length}A`;
      stream.write(`${HOLD}${ERASE_BELOW}${above}${body}${SHOW}`);
    },
  };
}
