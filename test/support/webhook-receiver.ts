import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** `answer` gives each post its status, or leaves it hanging. */
export async function receiver(answer = () => 204) {
  const posts = [];
  const server = createServer(async (request, response) => {
    const post = { headers: request.headers, body: await text(request), status: answer() };
    posts.push(post);
    if (post.status) response.writeHead(post.status, { location: "/elsewhere", "retry-after": "7" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const events = () => posts.filter(({ status }) => status === 204).map(({ body }) => JSON.parse(body));
  return { url: `http://127.0.0.1:${server.address().port}/hooks/private-path`, posts, events };
}
