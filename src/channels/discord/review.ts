import type { Command } from "../../coordinator/commands.ts";
import type { Commander } from "../../coordinator/coordinator.ts";
import { UsageError } from "../../errors.ts";
import { reviewMarkdown } from "../../ui/review-markdown.ts";
import type { ReviewView } from "../../ui/review-view.ts";
import { placeOf } from "../../ui/review-words.ts";
import { parseReference } from "../github/repository.ts";
import { label, lines } from "./markup.ts";
import type { Words } from "./post.ts";

const SHOWN = 5;

/** It never posts on GitHub, and never reads the owner's uncommitted work: both are for a terminal to ask. */
export async function reviewCommand({ runtime, daemon }: Commander, target: string): Promise<Command> {
  const reference = target.replace(/^<|>$/g, "");
  if (!reference) throw new UsageError("Say what to review: `review #12`, or `review main..BRANCH`.");
  if (!parseReference(reference)) return { type: "review", source: { type: "git", range: reference } };
  const { pullSource } = await import("../github/review-source.ts");
  const { env } = await runtime.settings();
  const source = await pullSource({
    reference,
    post: false,
    cwd: daemon?.cwd ?? "",
    workspace: runtime.workspace,
    env,
  });
  return { type: "review", source };
}

/** The gravest findings, with the whole review as a file. */
export function reviewWords(work: ReviewView): Required<Pick<Words, "text" | "file">> {
  const { findings } = work;
  return {
    text: lines(
      ...findings
        .slice(0, SHOWN)
        .map((finding) => `- **${finding.severity}** ${label(placeOf(finding), 80)}: ${label(finding.message, 200)}`),
      findings.length > SHOWN && `${findings.length - SHOWN} more are in the file.`,
    ),
    file: { name: `${work.id}.md`, text: reviewMarkdown(work) },
  };
}
