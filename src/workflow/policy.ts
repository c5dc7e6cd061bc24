import type { Route, Stance } from "./vocabulary.ts";

/** The stance's route and the config's limits, fixed when work starts or resumes. */
export interface Policy {
  stance: Stance;
  route: Route;
  limits: { advisories: number; revisions: number; reopens: number };
  parallel: number;
  /** The owner's gates and set-up, as text that differs when they do. */
  checks: string;
}
