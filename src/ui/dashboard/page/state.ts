import type { Pulse } from "../pulse.ts";
import type { Child } from "./dom.ts";

export interface State {
  connection: "connecting" | "live" | "lost" | "refused";
  pulse: Pulse;
  /** By the id of the work or item: an order that is on its way, or why the last one failed. */
  orders: Map<string, "sending" | { error: string }>;
  redraw(): void;
}

/** One address of the dashboard. `load` gets its stored data, and returns what draws it. */
export type Screen = (route: { id: string; query: string }) => Promise<{ title: string; draw(state: State): Child }>;
