import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { setUpDiscord } from "../channels/discord/setup.ts";
import { loadSettings } from "../coordinator/settings.ts";
import { isTracked } from "../repo/checkout.ts";
import type { Invocation } from "./invocation.ts";

export async function guideDiscord({ workspace, env: shell }: Invocation, channel: string | undefined) {
  const { env } = await loadSettings(workspace, shell);
  return setUpDiscord({ workspace, env, isTracked: (file) => isTracked(file, env) }, { channel, askSecret });
}

/** One line of standard input. A terminal is asked the question, and shows nothing of the answer. */
async function askSecret(question: string): Promise<string> {
  const terminal = process.stdin.isTTY;
  if (terminal) process.stderr.write(question);
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const reader = createInterface({ input: process.stdin, output, terminal });
  const { value = "" } = await reader[Symbol.asyncIterator]().next();
  reader.close();
  if (terminal) process.stderr.write("\n");
  return value;
}
