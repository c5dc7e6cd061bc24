import type { Protocol } from "../providers.ts";
import type { Dialect } from "./dialect.ts";

const LOADERS = {
  anthropic: () => import("./anthropic.ts"),
  openai: () => import("./openai.ts"),
  google: () => import("./google.ts"),
  compatible: () => import("./compatible.ts"),
} satisfies Record<Protocol, unknown>;

export async function loadDialect(protocol: Protocol, model: string): Promise<Dialect> {
  return (await LOADERS[protocol]()).dialect(model);
}
