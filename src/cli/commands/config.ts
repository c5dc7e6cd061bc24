import type { Command } from "commander";
import { isAstray } from "../../config/workspace.ts";
import { UsageError } from "../../errors.ts";
import { plain } from "../../ui/text.ts";
import { EFFORTS, INTERNAL_ROLES, ROLES } from "../../workflow/vocabulary.ts";
import { examples, invocationOf } from "../invocation.ts";
import { oneOf, positive, repeated } from "../work-flags.ts";

const AGENT_SECTIONS = [
  { name: "role", key: "role_defaults", agents: ["orchestrator", ...ROLES], example: "developer" },
  {
    name: "internal",
    key: "internal_agent_defaults",
    agents: [...INTERNAL_ROLES, "version_controller"],
    example: "parser",
  },
];

export function addConfig(program: Command): void {
  const config = program.command("config").description("change a setting, keeping the file's comments");
  config.addHelpText("after", examples("tightship config role set --agent developer --model gpt-5.5"));
  for (const { name, key, agents, example } of AGENT_SECTIONS) {
    const help = examples(`tightship config ${name} set --agent ${example} --model gpt-5.5 --reasoning low`);
    config
      .command(name)
      .description(`the model and reasoning effort of one ${name === "role" ? "" : "internal "}role`)
      .addHelpText("after", help)
      .command("set")
      .description("set them, from the next step on")
      .requiredOption("--agent <name>", agents.join(", "), oneOf(agents))
      .option("--model <id>", "its model")
      .option("--fallback <id>", "the model that takes over when that one is down")
      .option("--reasoning <effort>", EFFORTS.join(", "), oneOf(EFFORTS))
      .addHelpText("after", help)
      .action(({ agent, model, fallback, reasoning }, command: Command) =>
        set(command, [key, agent], { model, fallback, reasoning }),
      );
  }
  const help = examples("tightship config research set --file docs/market.md --completion-timeout 300");
  config
    .command("research")
    .description("the settings of outside research")
    .addHelpText("after", help)
    .command("set")
    .description("set them, from the next step on")
    .option("--app <name>", "the research app")
    .option("--notebook <name>", "the notebook to research in")
    .option("--file <path>", "a file to give to research (repeatable)", repeated)
    .option("--mode <name>", "the research app's mode")
    .option("--profile-path <dir>", "its browser profile")
    .option("--reasoning-level <level>", "its reasoning level")
    .option("--completion-timeout <seconds>", "how long research may take", positive)
    .option("--callback-timeout <seconds>", "how long to wait for a research command", positive)
    .option("--cleanup", "have the research app remove its conversation afterwards")
    .option("--no-cleanup", "have it keep the conversation")
    .addHelpText("after", help)
    .action(({ file, ...flags }: Record<string, unknown>, command: Command) => {
      const keys = Object.entries(flags).map(([flag, value]) => [
        flag.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
        value,
      ]);
      return set(command, ["research_defaults"], { ...Object.fromEntries(keys), files: file });
    });
}

async function set(command: Command, section: string[], settings: Record<string, unknown>): Promise<void> {
  const { workspace, print } = invocationOf(command);
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  if (given.length === 0) throw new UsageError(`Nothing to set. The settings are:\n${command.helpInformation()}`);
  if (isAstray(workspace) && command.optsWithGlobals().workspaceRoot === undefined)
    throw new UsageError(
      "There is no workspace or repository here. Run this in your repository, or first run: tightship init",
    );
  const values = given.map(([key, value]) => [[...section, key], value] as const);
  const files = (await import("../../config/edit.ts")).setConfigValues({ workspace, values });
  const set = Object.fromEntries(values.map(([path, value]) => [path.join("."), value]));
  print({ set, files }, () =>
    plain(
      [
        ...Object.entries(set).map(([key, value]) => `${key}: ${JSON.stringify(value)}`),
        files.length > 0 ? `Saved in ${files.join(" and ")}. It applies from the next step.` : "That was already set.",
      ].join("\n"),
    ),
  );
}
