/** What a running job is doing, for live displays. It is shown, never stored, and no decision rests on it. */
export type Activity =
  /** A model's response has begun, so its prompt is now in the provider's cache. */
  | { type: "responding" }
  | { type: "text"; text: string }
  /** `tool` is one of our tool names where a CLI's tool has a counterpart. `target` is a path, pattern or command. */
  | { type: "tool"; tool: string; target: string }
  | { type: "compacted"; how: "masked" | "summarized"; tokens: number }
  /** A set-up command or gate has started. */
  | { type: "command"; command: string };
