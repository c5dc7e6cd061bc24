import { expect, onTestFinished, test } from "vitest";
import { scratchEnv } from "../../test/support/cli.ts";
import { makeRepo } from "../../test/support/git.ts";
import { resolveWorkspace } from "../config/workspace.ts";
import { connectToTeam } from "./client.ts";
import { dial } from "./wire.ts";

async function openWriter() {
  const env = scratchEnv();
  const workspace = resolveWorkspace({ cwd: makeRepo(), env });
  const client = await connectToTeam(workspace, env);
  onTestFinished(() => client.close());
  const answers = () => expect(client.send({ type: "cancel" })).rejects.toThrow("no unfinished work");
  return { workspace, client, answers };
}

test.each([
  ["a line that never ends", () => Buffer.alloc(81 << 20, "x")],
  ["JSON that is no message", () => "null\n"],
])("the writer hangs up on %s, and serves the others", async (_, bytes) => {
  const { workspace, answers } = await openWriter();
  const { socket } = await dial(workspace);
  socket.write(bytes());
  await new Promise((resolve) => socket.on("close", resolve));
  await answers();
});

test("a command that is too long for the socket is refused with the reason", async () => {
  const { client, answers } = await openWriter();
  await expect(client.send({ type: "do", task: "x".repeat(81 << 20) })).rejects.toThrow("over 80 MiB");
  await answers();
});
