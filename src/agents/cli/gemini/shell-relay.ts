import { once } from "node:events";
import { access, constants, mkdir, writeFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { messageOf } from "../../../errors.ts";
import { findProgram } from "../../../sandbox/paths.ts";
import { shellWord } from "../../../sandbox/shell-word.ts";
import { JobError } from "../../../workflow/failure.ts";
import type { Run } from "../adapter.ts";

const MAX_OUTPUT_BYTES = 40_000;

const CLIENT = `
const options = { socketPath: __dirname + "/socket", method: "POST" };
require("node:http").request(options, (response) => {
  process.exitCode = Number(response.headers["exit-code"]);
  response.pipe(process.stdout);
}).end(JSON.stringify({ folder: process.cwd(), script: process.argv.at(-1) }));
`;

const requestSchema = z.object({ folder: z.string(), script: z.string() });

/**
 * Makes a `bash` that hands gemini's commands to our own sandbox, and returns the folder to put first on its PATH.
 * gemini's sandbox opens the network to every command that is approved in advance, and cannot hide the login.
 */
export async function openShellRelay({ task, host, cwd, temp }: Run): Promise<{ bin: string; close(): Promise<void> }> {
  const bin = join(host.scratch, "bin");
  const [shim, client] = [join(bin, "bash"), join(temp, "relay.cjs")];
  const lines = [
    "#!/bin/sh",
    // gemini sets this for its commands. Before that, a version manager's launcher may need the real bash.
    `[ -n "$GEMINI_CLI" ] || exec ${shellWord(findProgram("bash", host.env) ?? "/bin/bash")} "$@"`,
    `exec ${shellWord(process.execPath)} ${shellWord(client)} "$@"`,
  ];
  await mkdir(bin, { recursive: true });
  await Promise.all([writeFile(client, CLIENT), writeFile(shim, `${lines.join("\n")}\n`, { mode: 0o700 })]);
  // gemini would pass over a shim that it cannot run, and take the next bash on PATH.
  await access(shim, constants.X_OK).catch(() => {
    throw new JobError("setup", `Programs in ${bin} cannot be run. Set XDG_STATE_HOME to a folder where they can.`);
  });

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    const { folder, script } = requestSchema.parse(await json(request));
    const { command_seconds } = host.config.limits;
    const { ended, exitCode, output } = await host.shell.run({
      // gemini has each command list its background jobs in a file that the sandbox cannot reach.
      command: `cd ${shellWord(folder)} || exit; ${script.replace(/_bgpids_file=.*/, "_bgpids_file=/dev/null")}`,
      cwd,
      access: task.access,
      timeoutMs: command_seconds * 1000,
      signal: gone.signal,
      maxBytes: MAX_OUTPUT_BYTES,
    });
    const note = ended === "timed_out" ? `\nThe command was stopped after ${command_seconds} s.` : "";
    response.writeHead(200, { "exit-code": exitCode ?? 137 }).end(output + note);
  }

  const commands: Promise<unknown>[] = [];
  const server = createServer((request, response) => {
    const fail = (error: unknown) => response.writeHead(500, { "exit-code": 126 }).end(messageOf(error));
    commands.push(serve(request, response).catch(fail));
  });
  await once(server.listen(join(temp, "socket")), "listening");
  return {
    bin,
    async close() {
      server.close();
      server.closeAllConnections();
      await Promise.all(commands);
    },
  };
}
