import type { Command } from "commander";
import { FAMILIES } from "../../cost/families.ts";
import type { Subject } from "../estimate-outlines.ts";
import { examples, invocationOf } from "../invocation.ts";
import { readTextArgument } from "../read-text-argument.ts";
import { count, oneOf, runOptionsOf, withCostFlags } from "../work-flags.ts";

type Outlines = typeof import("../estimate-outlines.ts");

export function addEstimate(program: Command): void {
  const estimate = program
    .command("estimate")
    .description("what work would cost, with no model call")
    .addHelpText(
      "after",
      examples('tightship estimate "Add a --quiet flag"', "tightship estimate sprint --todos 8 --stance frugal"),
    );
  const kind = (name: string, description: string) =>
    withCostFlags(estimate.command(name, { isDefault: name === "request" }))
      .description(description)
      .addHelpText("after", examples(`tightship estimate ${name} --stance frugal --cap 1`))
      .option("--family <name>", Object.keys(FAMILIES).join(", "), oneOf(Object.keys(FAMILIES)))
      .option("--mermaid", "print the steps as a Mermaid graph");

  kind("request", "one request (the default)")
    .argument("[task...]", "what you want done, or - to read it from standard input")
    .action(async (words: string[], _flags, command: Command) => {
      const task = words.length > 0 ? await readTextArgument(words.join(" ")) : "";
      await run(command, (outlines) => outlines.request(task));
    });
  kind("sprint", "a sprint, from its research to its last todo")
    .option("--todos <n>", "how many todos (default: the backlog's ready items, or 5)", count)
    .action((flags, command: Command) => run(command, (outlines) => outlines.sprint(flags)));
  kind("review", "the review panel")
    .option("--tokens <n>", "the size of the diff (default: 1,000, 5,000 and 50,000)", count)
    .action((flags, command: Command) => run(command, (outlines) => outlines.review(flags)));
  kind("squad", "a squad's rounds")
    .option("--project <dir>", "the folder that holds prompt.txt and any profiles", ".")
    .option("--profile <name>", "the team (default: the project's only profile, or else mvp-team)")
    .option("--rounds <n>", "the most rounds (default: the profile's)", count)
    .action((flags, command: Command) => run(command, (outlines) => outlines.squad(flags)));
}

async function run(command: Command, choose: (outlines: Outlines) => Subject): Promise<void> {
  const invocation = invocationOf(command);
  const { family, mermaid } = command.opts<{ family?: string; mermaid?: boolean }>();
  const [outlines, { lookAhead }, { estimateText }] = await Promise.all([
    import("../estimate-outlines.ts"),
    import("../estimate-look.ts"),
    import("../../ui/estimate-text.ts"),
  ]);
  const view = await lookAhead(invocation, choose(outlines), {
    options: runOptionsOf(command),
    family,
  });
  invocation.print(view, () => (mermaid ? view.mermaid : estimateText(view)));
}
