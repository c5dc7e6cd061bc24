import type { Env } from "../config/env.ts";
import type { Destinations } from "./destinations.ts";
import type { FileView } from "./file-view.ts";
import type { Launch } from "./launch.ts";
import type { ProcessRecord } from "./record.ts";

/** A platform's sandbox. */
export type Confine = (confinement: Confinement) => Promise<Launch>;

export interface Confinement {
  view: FileView;
  cwd: string;
  /** `open` is for an agent CLI, which needs its API. */
  network: Destinations | "open";
  /** The runtime's environment, to find programs and the user's proxy. */
  env: Env;
  record: ProcessRecord;
  onBlocked(host: string): void;
  /** Takes what is to be undone when the program has ended, or could not start. */
  defer(release: () => void): void;
}
