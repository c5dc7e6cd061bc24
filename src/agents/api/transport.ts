import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { Readable } from "node:stream";

interface Transport {
  fetch: typeof fetch;
  /** Whether the whole request left this machine. Until then the call cannot have cost anything. */
  sent: boolean;
  /** Whether it was ended for silence. */
  idled: boolean;
  /** Whether a web page answered, as when the base URL lacks its `/v1`. */
  gotPage: boolean;
}

/**
 * A `fetch` for one call. Node's own gives up after 300 s whatever the idle limit is, cannot tell whether a failed
 * request was sent, and would follow a redirect with the key.
 */
export function openTransport({ idleMs, signal }: { idleMs: number; signal: AbortSignal }): Transport {
  const transport: Transport = {
    sent: false,
    idled: false,
    gotPage: false,
    fetch: (address, init) =>
      new Promise<IncomingMessage>((resolve, reject) => {
        const url = new URL(String(address));
        const send = url.protocol === "https:" ? httpsRequest : httpRequest;
        const headers = Object.fromEntries(new Headers(init?.headers));
        const request = send(url, { method: init?.method, headers, signal, timeout: idleMs }, resolve);
        request.on("error", reject);
        request.on("finish", () => {
          transport.sent = !request.destroyed;
        });
        request.on("timeout", () => {
          transport.idled = true;
          request.destroy(new Error("timed out"));
        });
        request.end(init?.body);
      }).then((response) => {
        transport.sent = true;
        transport.gotPage = response.statusCode === 200 && /^text\/html/.test(response.headers["content-type"] ?? "");
        const headers = Object.entries(response.headers).map(([name, value]): [string, string] => [
          name,
          String(value),
        ]);
        return new Response(Readable.toWeb(response) as ReadableStream, { status: response.statusCode, headers });
      }),
  };
  return transport;
}
