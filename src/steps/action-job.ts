import { runCommand } from "../repo/gate-result.ts";
import { ensureSetup } from "../repo/setup.ts";
import { shellWord } from "../sandbox/shell-word.ts";
import { JobError } from "../workflow/failure.ts";
import type { JobResult, JobSpec } from "../workflow/job.ts";
import { commandOptions, commandsFor, type Site, worktreeAt } from "./site.ts";

/** An action runs the repository's code, so it runs as a gate does: sandboxed, in a worktree of the owner's HEAD. */
export async function runAction(site: Site, { base, argv }: Extract<JobSpec, { type: "action" }>): Promise<JobResult> {
  const { clone, host, order } = site;
  if ((await host.journal.read()).length > 0) {
    throw new JobError(
      "internal",
      "It was cut off, so its exit status is unknown. It may not be safe to repeat, and was not.",
    );
  }
  await clone.fetch(base, order.work.id);
  const tree = await clone.treeOf(base);
  const [worktree, { setup }] = await Promise.all([worktreeAt(site, { slot: 1, base, tree }), commandsFor(site, tree)]);
  const options = commandOptions(site, worktree);
  const failed = await ensureSetup({ ...options, setup });
  if (failed) throw new JobError("setup", `Set-up \`${failed.command}\` failed:\n${failed.output}`);
  await host.journal.append({ started: true });
  const command = argv.map(shellWord).join(" ");
  return { type: "action", result: await runCommand(options, { command, advisory: false }) };
}
