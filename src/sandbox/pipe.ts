import { constants, openSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { runProgram } from "./spawn.ts";

/**
 * A real pipe for a child's output. Node's own are sockets, on which Linux refuses `echo > /dev/stderr`.
 * The caller closes `writer` once the child has it.
 */
export async function openPipe(folder: string, path: string | undefined): Promise<{ reader: Socket; writer: number }> {
  const file = join(folder, "output");
  await runProgram({ file: "mkfifo", args: [file], env: { PATH: `/usr/bin:/bin:${path ?? ""}` } });
  const fd = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(file, constants.O_WRONLY);
  return { reader: new Socket({ fd, readable: true, writable: false }), writer };
}
