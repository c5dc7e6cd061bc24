import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shellSite } from "../../test/support/shell-site.ts";
import { appears, DETACH, startRuntime } from "../../test/support/supervision.ts";
import { listProcesses } from "./process-table.ts";
import { send } from "./process-tree.ts";
import { reapLeftovers } from "./reap.ts";

const settings = { enabled: false };

test("ends what a killed runtime and its guardian left, and no other workspace's process", async () => {
  const [site, other] = [shellSite({ settings }), shellSite({ settings })];
  const bystander = other.run("echo > ready; until [ -e stop ]; do sleep 0.05; done");
  const runtime = await startRuntime(site, `${DETACH}; sleep 600`);
  await Promise.all([appears(join(site.worktree, "detached")), appears(join(other.worktree, "ready"))]);

  runtime.kill("SIGSTOP");
  const children = (await listProcesses()).filter(({ parent }) => parent === runtime.pid);
  send("SIGKILL", children);
  runtime.kill("SIGKILL");
  await once(runtime, "exit");
  expect(await site.processes()).not.toEqual([]);

  await reapLeftovers(site.workspace);
  expect(await site.processes()).toEqual([]);
  expect(readdirSync(join(site.workspace.stateDir, "processes"))).toEqual([]);
  await other.run("echo > stop");
  expect(await bystander).toMatchObject({ ended: "exited", exitCode: 0 });
});

test("has nothing to do in a new workspace", async () => {
  await expect(reapLeftovers(shellSite().workspace)).resolves.toBeUndefined();
});
