import type { FileChange } from "./evidence.ts";
import type { Brief, Place } from "./job.ts";
import type { RoleReport } from "./results.ts";
import type { Memory, Remark, Ruling } from "./review-schemas.ts";
import type { ModelClass } from "./vocabulary.ts";

/** One lens on one slice of the diff. */
export interface LensCall {
  lens: string;
  class?: ModelClass;
  /** Calls with the same slice and class share a cached prefix. */
  slice: number;
  tokens: number;
  /** Whether it may read surrounding code. */
  reads: boolean;
  /** Positions in the plan's `files`. */
  files: number[];
  /** What it adds to the memory's `seen`. */
  marks: string[];
  /** The positions of the earlier remarks that its answer replaces. */
  rechecks: number[];
}

export interface PlannedFile extends FileChange {
  /** Why no model is shown it. */
  skipped?: string;
  /** What else the reader should know of how it was reviewed. */
  note?: string;
}

/** What code worked out before any model was called. It holds no text of the diff: that is on the work's shelf. */
export interface PanelPlan {
  shelf: string;
  files: PlannedFile[];
  calls: LensCall[];
  /** The code lenses that had something to look at. */
  checked: string[];
  /** The memory as it applies to this diff. `open` also has what the code lenses found. */
  memory: Memory;
  notes: string[];
}

export type PanelSpec =
  /** Plans the review of `place.base..place.tree`, by `lenses` alone if they are given. */
  | { type: "panel"; place: Place; brief: Brief; lenses?: string[] }
  | { type: "lens"; shelf: string; index: number; call: LensCall; hasSibling: boolean; place?: Place }
  | { type: "arbiter"; shelf: string; disputes: Remark[][] };

export type PanelResult =
  | { type: "panel"; plan: PanelPlan }
  | { type: "lens"; report: RoleReport; remarks: Remark[] }
  /** One ruling for each dispute, or null where the arbiter gave none. */
  | { type: "arbiter"; report: RoleReport; rulings: (Ruling | null)[] };
