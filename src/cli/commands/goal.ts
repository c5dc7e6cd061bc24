import type { Command } from "commander";
import { examples, invocationOf } from "../invocation.ts";
import { runOptionsOf, withWorkFlags } from "../work-flags.ts";
import { showLatest } from "./show.ts";
import { give } from "./sprint.ts";

export function addGoal(program: Command): void {
  const start = 'start --objective "Cover the parser with tests" --stop-condition "Every branch has a test" --cap 20';
  const goal = program.command("goal").description("run sprints until an objective is met");
  goal.addHelpText("after", examples(`tightship goal ${start}`));
  const add = (name: string, description: string, example = name) =>
    goal
      .command(name)
      .description(description)
      .addHelpText("after", examples(`tightship goal ${example}`));
  const working = (command: Command) => withWorkFlags(command).option("--wait", "show the goal until it ends");

  working(add("start", "set the goal; --cap bounds it and all its sprints together", start))
    .requiredOption("--objective <text>", "what to reach")
    .option("--stop-condition <text>", "how to tell that it is reached")
    .action(({ objective, stopCondition }, command: Command) =>
      give(command, {
        type: "goal_start",
        objective,
        stopCondition,
        cwd: process.cwd(),
        options: runOptionsOf(command),
      }),
    );
  add("status", "the newest goal and its sprints").action((_flags, command) =>
    showLatest(invocationOf(command), "goal"),
  );
  add("stop", "pause the goal and its sprint").action(async (_flags, command) =>
    (await import("../follow.ts")).halt(invocationOf(command), { type: "interrupt", kind: "goal" }),
  );
  working(add("resume", "go on with the goal")).action((_flags, command) =>
    give(command, { type: "resume", kind: "goal", options: runOptionsOf(command) }),
  );
  add("cancel", "end the goal and its sprint for good").action(async (_flags, command) =>
    (await import("../follow.ts")).halt(invocationOf(command), { type: "cancel", kind: "goal" }),
  );
}
