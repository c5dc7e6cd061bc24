import type { Order } from "../orders.ts";
import type { Pulse } from "../pulse.ts";

export class Refused extends Error {}

/** Moves the link's token out of the address bar, so that it is in no bookmark or screenshot. */
export function takeToken(): boolean {
  const token = /^#token=([\w-]+)/.exec(location.hash)?.[1];
  if (!token) return false;
  localStorage.setItem("token", token);
  history.replaceState(null, "", "#/");
  return true;
}

async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const token = localStorage.getItem("token");
  if (!token) throw new Refused();
  const response = await fetch(`api/${path}`, { ...init, headers: { authorization: `Bearer ${token}` } });
  if (response.status === 401) throw new Refused();
  if (!response.ok) throw new Error(((await response.json()) as { error: string }).error);
  return response;
}

export async function get<View>(path: string): Promise<View> {
  return (await request(path)).json();
}

export async function give(order: Order): Promise<void> {
  await request("command", { method: "POST", body: JSON.stringify(order) });
}

/** Returns when the server ends the stream. */
export async function listen(onPulse: (pulse: Pulse) => void, signal: AbortSignal): Promise<void> {
  const reader = (await request("live", { signal })).body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    const newest = lines.at(-1);
    if (newest) onPulse(JSON.parse(newest));
  }
}
