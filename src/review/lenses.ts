import * as prompts from "../roles/lenses/prompts.ts";
import type { ModelClass, Stance, ToolName } from "../workflow/vocabulary.ts";
import { isCode, isDocs, isTest } from "./file-kinds.ts";

export interface Lens {
  name: string;
  persona: string;
  /** Replaces the stance's class for lenses. */
  class?: ModelClass;
  /** The files whose changes it is shown. Lenses that are shown the same ones share a cached prefix. */
  sees(path: string): boolean;
  /** It has nothing to look at in a slice that holds no such file. */
  needs?(path: string): boolean;
  /** A change to such a file may settle its findings in any other. */
  settledBy?(path: string): boolean;
  /** It is shown an outline of the other files, and never reads them. */
  outlines?: boolean;
}

/** Siblings must have the same tools to share a prefix. None of these runs anything. */
export const LENS_TOOLS: ToolName[] = ["list", "read", "search"];

const isSource = (path: string) => !isDocs(path);

export function builtInLenses(stance: Stance): Lens[] {
  return [
    { name: "correctness", persona: prompts.correctness, sees: isSource },
    { name: "security", persona: prompts.security, sees: isSource },
    { name: "coverage", persona: prompts.coverage, sees: isSource, needs: isCode, settledBy: isTest },
    {
      name: "description",
      persona: prompts.description,
      class: stance === "unbounded" ? undefined : "trivial",
      sees: isDocs,
      outlines: true,
    },
  ];
}
