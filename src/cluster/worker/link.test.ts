import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../../../test/support/git.ts";
import { openLink } from "./link.ts";

test("a download that is cut off is asked for again, and one that cannot be saved is not", async () => {
  let asked = 0;
  const server = createServer((_request, response) => {
    if (++asked === 1) response.write("pa", () => response.socket.resetAndDestroy());
    else response.end("pack");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const closing = new AbortController();
  onTestFinished(() => {
    closing.abort();
    server.close().closeAllConnections();
  });
  const link = openLink({
    url: new URL(`http://127.0.0.1:${server.address().port}`),
    token: "",
    closed: closing.signal,
  });
  const folder = tempDir();

  await link.download("objects/get", [], join(folder, "in.pack"), {});
  expect(readFileSync(join(folder, "in.pack"), "utf8")).toBe("pack");
  await expect(link.download("objects/get", [], join(folder, "gone", "in.pack"), {})).rejects.toThrow("ENOENT");
  expect(asked).toBe(3);
});
