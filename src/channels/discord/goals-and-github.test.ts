import { expect, test } from "vitest";
import { until } from "../../../test/support/discord-server.ts";
import { discordTeam } from "../../../test/support/discord-team.ts";
import { git, makeRepo, writeFiles } from "../../../test/support/git.ts";
import { startGitHub } from "../../../test/support/github-server.ts";
import { inTurn, SMALL_FILES } from "../../../test/support/small-project.ts";
import { submit } from "../../scripted/by-step.ts";

const DONE = /✅[\s\S]*model step/;

async function withGitHub(steps) {
  const repo = makeRepo(SMALL_FILES);
  const github = await startGitHub({ repo });
  return { github, ...(await discordTeam(steps, { repo, env: github.env })) };
}

test("a goal asks its question, is paused, goes on with the answer, and reports what its sprint cost too", async () => {
  const sourcer = inTurn(
    [submit({ outcome: "block", summary: "Whom?" })],
    [submit({ milestone: "Greet", requirements: ["One"] })],
    [submit({ goal_met: true, summary: "It greets." })],
  );
  const { discord, project } = await discordTeam({ sourcer });
  const { owner } = discord;
  const slash = async (path, values) => {
    const response = await discord.slash(owner, path, values);
    await until(() => !/^Got it/.test(response.content));
    return response;
  };
  const card = await slash("goal start", { objective: "Be polite", until: "It greets", cap: 10 });
  const question = await discord.shows(/Sourcer asks/, card);
  expect((await slash("goal start", { objective: "Another" })).content).toMatch(/one is pursued.*`goal cancel`/);
  expect((await slash("goal stop")).content).toMatch(/^Stopped/);
  expect((await slash("goal status")).content).toMatch(/^⏸️ \*\*Be polite/);
  discord.say(owner, discord.channels.get(question.channel_id), "Everyone");

  const report = await discord.shows(/The goal is met\. It greets\.[\s\S]*for 1 sprint/, card);
  await discord.shows(/✅ \*\*Greet[\s\S]*model steps/);
  expect(Number(/\$([\d.]+)/.exec(report.content)[1])).toBeCloseTo(project.server.bill(), 3);
  expect(project.server.calls[1].text).toMatch(/It is met when: It greets[\s\S]*Everyone/);
  expect((await slash("goal resume")).content).toMatch(/no unfinished goal/);
});

test("a pull request is reviewed, with nothing posted, and a wait for GitHub holds up no other order", async () => {
  const findings = [{ path: "greet.js", quote: "greet(nobody);", severity: "high", message: "Undefined." }];
  const lenses = ["lens_correctness", "lens_security", "lens_coverage", "lens_description", "arbiter"];
  const { discord, project, github } = await withGitHub(
    Object.fromEntries(lenses.map((step) => [step, [submit({ findings })]])),
  );
  git(project.repo, "switch", "-c", "fix");
  writeFiles(project.repo, { "greet.js": "greet(nobody);\n" });
  git(project.repo, "add", "greet.js");
  git(project.repo, "commit", "-m", "Greet");
  git(project.repo, "switch", "main");
  github.addPull({ head: "fix", title: "Greet nobody" });
  const answer = async (text) => (await discord.answerTo(discord.dm(discord.owner, text))).content;

  let meanwhile = "";
  github.faults.push({ when: /GET .*pulls/, meanwhile: async () => (meanwhile = await answer("cancel sprint")) });
  discord.dm(discord.owner, "Review #1.");
  expect((await discord.shows(DONE)).content).toContain("- **high** greet.js:1: Undefined.");
  expect(meanwhile).toMatch(/no unfinished sprint/);
  expect(github.requests.filter((line) => !line.startsWith("GET"))).toEqual([]);
  expect(await answer("review #7")).toMatch(/^⚠️/);
  expect(await answer("do: #1")).toMatch(/it is a pull request.*`review 1`/);
});

test.each([
  ["do: #1", "Resolve that GitHub issue"],
  ["intent: plan\nscope: #1", "Change no code"],
])("%j gives the planner the issue", async (text, order) => {
  const { discord, project, github } = await withGitHub();
  github.addIssue({ title: "Rude greeting", body: "It should greet the whole world." });
  discord.dm(discord.owner, text);
  expect((await discord.shows(DONE)).content).toContain("Rude greeting");
  const planned = project.server.calls.find(({ step }) => step === "planner_draft").text;
  expect(planned).toContain(order);
  expect(planned).toContain("It should greet the whole world.");
});
