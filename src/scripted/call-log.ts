import type { IncomingHttpHeaders } from "node:http";
import type { Usage } from "../cost/usage.ts";
import { emptyPrefix, extend, itemsOf, type Prefix } from "./prefix-tree.ts";
import type { Exchange, Protocol } from "./protocol.ts";
import type { ScriptedCall } from "./script.ts";
import { lastResultsOf, turnOf } from "./turn.ts";

export interface LoggedCall extends ScriptedCall {
  /** Undefined until the response begins, and for a rejected call. */
  usage: Usage | undefined;
  usd: number;
  /** Why the call was rejected. */
  refusal: string | undefined;
}

interface Received {
  protocol: Protocol;
  url: URL;
  headers: IncomingHttpHeaders;
  body: unknown;
  exchange: Exchange;
}

type PackedBody = { key: string; isList: boolean; items: Prefix }[];

/** Every call resends the history, so bodies are stored as shared prefixes, and `body` and `text` are rebuilt on demand. */
export function createCallLog() {
  const calls: LoggedCall[] = [];
  const root = emptyPrefix();

  function pack(body: unknown): PackedBody {
    return Object.entries(body ?? {}).map(([key, value]) => {
      const isList = Array.isArray(value);
      const items = (isList ? value : [value]).map((item) => JSON.stringify(item));
      return { key, isList, items: items.reduce(extend, extend(root, key)) };
    });
  }

  function add({ protocol, url, headers, body, exchange }: Received): LoggedCall {
    const packed = pack(body);
    const call: LoggedCall = {
      protocol: protocol.name,
      model: exchange.model,
      step: headers["x-tightship-step"]?.toString(),
      work: headers["x-tightship-work"]?.toString(),
      turn: turnOf(exchange.blocks),
      lastResults: lastResultsOf(exchange.blocks),
      tools: exchange.tools,
      headers,
      get body() {
        return unpack(packed);
      },
      get text() {
        const { blocks } = protocol.read(unpack(packed), { url, headers });
        return blocks.map(({ text }) => text).join("\n");
      },
      usage: undefined,
      usd: 0,
      refusal: undefined,
    };
    calls.push(call);
    return call;
  }

  return { calls, add };
}

function unpack(packed: PackedBody): unknown {
  return Object.fromEntries(
    packed.map(({ key, isList, items }) => {
      const json = itemsOf(items).slice(1).join(",");
      return [key, JSON.parse(isList ? `[${json}]` : json)];
    }),
  );
}
