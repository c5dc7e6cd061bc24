import { closeSync, openSync, readSync, statSync } from "node:fs";
import type { AgentHost } from "../agent.ts";
import type { Adapter } from "./adapter.ts";
import type { UsageEvent } from "./events.ts";

/** Returns a function that gives the calls which a CLI has added to a session's log since it was last asked. */
export function followLog({ log }: Pick<Adapter, "log">, host: AgentHost): (session: string) => UsageEvent[] {
  if (!log) return () => [];
  const read = log.read();
  const seen = new Set<string>();
  let file: string | undefined;
  let position = 0;

  return (session) => {
    file ??= log.find(session, host);
    if (file === undefined) return [];
    const bytes = bytesAfter(file, position);
    const whole = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
    position += whole.length;
    const calls = whole.toString().split("\n").flatMap(read);
    return calls.flatMap((call) => (call.type === "usage" && !seen.has(call.key) && seen.add(call.key) ? [call] : []));
  };
}

function bytesAfter(file: string, position: number): Buffer {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size <= position) return Buffer.alloc(0);
  const bytes = Buffer.alloc(size - position);
  const descriptor = openSync(file, "r");
  try {
    return bytes.subarray(0, readSync(descriptor, bytes, { position }));
  } finally {
    closeSync(descriptor);
  }
}
