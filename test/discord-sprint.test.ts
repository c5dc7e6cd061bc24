import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { deliveredBranches } from "./support/cli.ts";
import { until } from "./support/discord-server.ts";
import { discordProject, sprintOf } from "./support/discord-team.ts";
import { git } from "./support/git.ts";

const START = "Start Sprint\nMilestone: Take notes\nrequirements:\n- There are five notes";

test.each([1, 8])("a sprint goes from a DM, through a confirmed plan, to its report, with %i bots", async (bots) => {
  const { discord, project, ready } = await discordProject(sprintOf(5), { bots });
  const daemon = project.start("run");
  await ready();

  const asked = discord.dm(discord.owner, START, { files: { "../../notes.md": "Keep each note short." } });
  const plan = await discord.shows(/Plan: Take notes/);
  expect(plan.content).toContain("**5. Write note 5** (low risk)\n- It greets the world");
  expect(project.steps()).toEqual(["research_initial", "planner_draft"]);
  expect(project.server.calls.at(-1).text).toContain("Keep each note short.");
  const [{ id }] = project.query("SELECT id FROM work");
  expect(readFileSync(join(project.root, "shared_workspace/sprints", id, "attachments/notes.md"), "utf8")).toMatch(
    /short/,
  );

  await discord.press(discord.owner, plan, "Confirm plan");
  const report = await discord.shows(/^✅[\s\S]*model steps/, { id: asked.channel_id });
  const [branch] = deliveredBranches(project.repo);
  expect(git(project.repo, "rev-list", "--count", `main..${branch}`)).toBe("5");
  expect(report.content).toContain(branch);
  expect(report.attachments[0].text).toContain("Passed: It greets the world");

  const card = await discord.answerTo(asked);
  await until(() => card.content.startsWith("✅") && plan.components.length === 0);
  await discord.shows(/^✅[\s\S]*model steps/, discord.relay);
  expect(card.versions[0].content).toMatch(/^Got it/);
  expect(card.content).toMatch(/\$[\d.]+ of \$25\.00/);
  expect(discord.fromBots().length).toBeLessThanOrEqual(15);
  expect(discord.fromBots().flatMap(({ pings }) => pings)).toEqual([]);

  daemon.child.kill("SIGTERM");
  const { code, stdout } = await daemon.done;
  expect(code).toBe(0);
  const kept = ["tightship.db", "logs/daemon.log"].map((name) =>
    readFileSync(join(project.root, ".teams_runtime", name), "latin1"),
  );
  expect([stdout, ...kept, ...project.server.calls.map(({ text }) => text)].join()).not.toContain(".for-tests");
});
