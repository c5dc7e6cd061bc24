import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { CLI } from "./cli.ts";
import { tempDir } from "./git.ts";

/** Runs the built CLI in a real terminal of this size, on a tmux server of its own. It ends with a line `exit N`. */
export function inTerminal({ repo, env }, args, { columns = 80, rows = 24, env: extra = {} } = {}) {
  const socket = join(tempDir(), "tmux");
  const tmux = (...words) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...words], {
      env: { ...env, ...extra },
      encoding: "utf8",
    });
  const script = 'trap : INT; "$@"; echo "exit $?"; exec cat';
  tmux(
    "new-session",
    "-d",
    "-x",
    `${columns}`,
    "-y",
    `${rows}`,
    "-c",
    repo,
    "sh",
    "-c",
    script,
    "sh",
    "node",
    CLI,
    ...args,
  );
  onTestFinished(() => void tmux("kill-server"));
  const screen = (...flags) => tmux("capture-pane", "-p", ...flags);
  const all = () => screen("-J", "-S", "-");
  return {
    screen,
    /** The scrollback and the screen, with wrapped lines joined. */
    all,
    type: (...keys) => tmux("send-keys", ...keys),
    resize: (x, y) => tmux("resize-window", "-x", `${x}`, "-y", `${y}`),
    /** Waits for the text, and returns the screen that first showed it. */
    sees: (pattern) =>
      vi.waitFor(
        () => {
          const shown = screen();
          if (!shown.match(pattern)) throw new Error(`No ${pattern} in:\n${all()}`);
          return shown;
        },
        { timeout: 60_000, interval: 100 },
      ),
  };
}
