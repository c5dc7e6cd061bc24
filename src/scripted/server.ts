import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { createCallLog, type LoggedCall } from "./call-log.ts";
import { createModel, type ModelOptions } from "./model.ts";
import type { Protocol, ServerEvent } from "./protocol.ts";
import { anthropic } from "./protocols/anthropic.ts";
import { google } from "./protocols/google.ts";
import { openAiChat } from "./protocols/openai-chat.ts";
import { createOpenAiResponses } from "./protocols/openai-responses.ts";
import { invalid, Refusal } from "./refusal.ts";

export type { Answer, ScriptedCall } from "./script.ts";

export interface ScriptedServer {
  url: string;
  /** Dummy keys and base URLs for every provider. */
  env: Record<string, string>;
  /** In order of arrival, rejected calls included. */
  calls: LoggedCall[];
  /** USD so far. */
  bill(): number;
  close(): Promise<void>;
}

/** Serves a script's answers on 127.0.0.1, over the wire protocols of Anthropic, OpenAI and Google. */
export async function startScriptedServer(options: ModelOptions): Promise<ScriptedServer> {
  const protocols = [anthropic, createOpenAiResponses(), openAiChat, google];
  const model = createModel(options);
  const log = createCallLog();

  async function serve(protocol: Protocol, url: URL, request: IncomingMessage, response: ServerResponse) {
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    let call: LoggedCall | undefined;
    try {
      const { headers } = request;
      const body = await json(request);
      const exchange = protocol.read(body, { url, headers });
      if (exchange.count) return sendJson(response, { body: exchange.count(await model.count(exchange)) });

      call = log.add({ protocol, url, headers, body, exchange });
      const reply = await model.run(exchange, call, gone.signal);
      if (exchange.streams) await sendEvents(response, exchange.events(reply));
      if (reply.fault === "cut") response.socket?.destroySoon();
      if (reply.stop === "broken") return;
      if (exchange.streams) response.end();
      else sendJson(response, { body: exchange.whole(reply) });
    } catch (error) {
      const refusal = asRefusal(error);
      if (call) call.refusal = refusal.message;
      if (response.headersSent) response.destroy();
      else sendJson(response, protocol.error(refusal));
    }
  }

  const server = createServer((request, response) => {
    const url = URL.parse(request.url ?? "", "http://127.0.0.1");
    const protocol = url && protocols.find(({ route }) => route.test(url.pathname));
    if (protocol && request.method === "POST") return serve(protocol, url, request, response);
    // codex tries a WebSocket first, and falls back to HTTP at once only on a 426.
    const status = request.headers.upgrade ? 426 : 404;
    const message = `The scripted server does not serve ${request.method} ${request.url}`;
    return sendJson(response, { status, body: { error: { message } } });
  });
  // Closing an idle connection races with a client that reuses it, which would look like an outage.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "scripted-anthropic-key",
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: "scripted-openai-key",
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: "scripted-gemini-key",
    },
    calls: log.calls,
    bill: () => log.calls.reduce((usd, call) => usd + call.usd, 0),
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/** Even a fault of the server's own is a 400, since a client would retry a 500 and hide it. */
function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof SyntaxError) return invalid(`The request body is not valid JSON: ${error.message}`);
  if (!(error instanceof z.ZodError)) return invalid(`The scripted server failed: ${error}`);
  return invalid(error.issues.map(({ path, message }) => `${path.join(".") || "body"}: ${message}`).join("; "));
}

function sendJson(response: ServerResponse, reply: { status?: number; body: unknown; headers?: object }): void {
  response.writeHead(reply.status ?? 200, { "content-type": "application/json", ...reply.headers });
  response.end(JSON.stringify(reply.body));
}

async function sendEvents(response: ServerResponse, events: Iterable<ServerEvent>): Promise<void> {
  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" }).flushHeaders();
  for (const { event, data } of events) {
    response.write(
      `${event ? `event: ${event}\n` : ""}data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`,
    );
    // Writes of one tick would leave as a single packet.
    await setImmediate();
  }
}
