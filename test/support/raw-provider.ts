import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** For what the scripted server never does. */
export async function serve(handle) {
  const server = createServer((request, response) => request.resume().on("end", () => handle(response, request)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

export const stream = (response, ...events) =>
  response
    .writeHead(200, { "content-type": "text/event-stream" })
    .end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
