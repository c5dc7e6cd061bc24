import { type Command, Option } from "commander";
import { LEVELS } from "../../workflow/vocabulary.ts";
import { examples, invocationOf } from "../invocation.ts";
import { oneOf, positive, runOptionsOf, withCostFlags } from "../work-flags.ts";

export const REVIEW_FORMATS = ["text", "markdown", "sarif", "json"] as const;

export function addReview(program: Command): void {
  withCostFlags(program.command("review"))
    .description("review a change with a panel of lenses; it advises, and changes nothing")
    .argument("[range]", "BASE..HEAD (default: uncommitted work, or else the current branch)")
    .addOption(new Option("--diff <file>", "review a diff from a file, or - for standard input").conflicts("pr"))
    .option("--pr <number>", "review a pull request on GitHub")
    .option("--post", "keep one comment on that pull request up to date")
    .option("--format <name>", REVIEW_FORMATS.join(", "), oneOf(REVIEW_FORMATS))
    .option(
      "--fail-on <severity>",
      `exit 1 at a finding of this severity or above: ${LEVELS.join(", ")}`,
      oneOf(LEVELS),
    )
    .option("--fresh", "review every file, even those unchanged since the last review")
    .option("--step-timeout <seconds>", "the longest that one lens may run", positive)
    .option("--no-sandbox", "run a coding-agent CLI with your own access")
    .addHelpText(
      "after",
      examples(
        "tightship review",
        "tightship review main..HEAD --stance frugal --fail-on high",
        "git diff | tightship review --diff -",
        "tightship review --pr 42 --post",
      ),
    )
    .action(async (range: string | undefined, flags, command: Command) => {
      const invocation = invocationOf(command);
      const { runReview } = await import("../review-run.ts");
      await runReview(invocation, { ...flags, range, options: runOptionsOf(command) });
    });
}
