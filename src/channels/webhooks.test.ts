import { expect, onTestFinished, test } from "vitest";
import { scratchEnv } from "../../test/support/cli.ts";
import { makeRepo, writeFiles } from "../../test/support/git.ts";
import { receiver } from "../../test/support/webhook-receiver.ts";
import { ensureWorkspace, resolveWorkspace } from "../config/workspace.ts";
import { openCoordinator } from "../coordinator/coordinator.ts";
import { enqueue } from "../store/outbox.ts";
import { openWebhooks } from "./webhooks.ts";

test("a queue that is never drained stays bounded, loses progress first, and goes with its URL", async () => {
  const env = scratchEnv();
  const cwd = makeRepo();
  const workspace = resolveWorkspace({ cwd, env });
  const configure = (webhooks) =>
    writeFiles(workspace.root, {
      "team_runtime.yaml": JSON.stringify({ webhooks, actions: { pass: { command: ["true"] } } }),
    });
  ensureWorkspace(workspace);
  // With no secret, nothing is sent.
  configure([{ url: (await receiver()).url }]);
  const team = await openCoordinator({
    workspace,
    env,
    onFault: expect.unreachable,
    attach: async (commander) => [await openWebhooks(commander)],
  });
  onTestFinished(team.close);
  const { store, settings } = team.runtime;
  const rows = () => store.all("SELECT channel, key FROM outbox ORDER BY id");
  const act = async () => {
    const { work } = await team.command({ type: "execute", name: "pass", cwd, options: { sandbox: false } });
    await team.scheduler.settled(work);
  };

  await act();
  const [{ channel }, , completion] = rows();
  store.transaction(() => {
    for (let number = 0; number < 1_500; number++)
      enqueue(store, channel, { key: `progress_${number}`, work: null, payload: {} }, 0);
  });
  await act();
  expect(rows()).toHaveLength(1_000);
  expect(rows()[0]).toEqual(completion);
  expect(completion.key).toMatch(/^completion_/);

  configure([]);
  await settings();
  await expect.poll(rows).toEqual([]);
});
