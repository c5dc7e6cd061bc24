import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { invalid } from "./refusal.ts";

export function readBody(request: IncomingMessage): Promise<unknown> {
  return json(request).catch((error) => {
    throw invalid(`The request body is not valid JSON: ${error.message}`);
  });
}
