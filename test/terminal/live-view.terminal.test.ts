import { expect, test } from "vitest";
import { submit, tool } from "../../src/scripted/by-step.ts";
import { deliveredBranches, MODEL } from "../support/cli.ts";
import { held } from "../support/dashboard.ts";
import { smallProject, todo, write } from "../support/small-project.ts";
import { profileFile, squadProject } from "../support/squad.ts";
import { inTerminal } from "../support/tmux.ts";

const ESCAPE = "\x1b";
const DO = ["do", "Greet the world", "--model", MODEL, "--cap", "2"];
const SPRINT = ["sprint", "start", "--milestone", "Greetings", "--model", MODEL, "--wait"];
const count = (text, part) => text.split(part).length - 1;

/** A developer that has written its file, and then thinks until it is released. */
const thinking = (first = tool("read", { path: "greeting.txt" })) =>
  held([first, write("greeting.txt", "hello world\n"), submit({ summary: "Greet the world" })], 2);

test("a request is drawn live in 80x24, survives resizes, and leaves only its steps in the scrollback", async () => {
  const developer = thinking({
    ...tool("list"),
    text: `${ESCAPE}[2J${ESCAPE}]0;title\x07Looking 漢字 ${"around ".repeat(40)}`,
  });
  const terminal = inTerminal(await smallProject({ developer_build: developer }), DO);

  const screen = await terminal.sees(/developer +write greeting\.txt +claude-sonnet-4-6/);
  expect(screen).toMatch(/✓ baseline {2}✓ plan {2}● build {2}○ gates/);
  expect(screen).toMatch(/idle +planner/);
  expect(screen).toMatch(/todos +─+ 0 of 1/);
  expect(screen).toMatch(/\$0\.\d+ of \$2\.00/);
  expect(screen).toMatch(/tokens +[\d.k]+ in, \d+ out, \d+% cached/);
  expect(screen).toMatch(/developer +Looking 漢字 around.*…/);
  expect(terminal.screen("-e")).toContain(`${ESCAPE}[32m✓`);

  terminal.resize(44, 24);
  await terminal.sees(/^ {2}✓ ✓ ● build/m);
  terminal.resize(44, 6);
  await terminal.sees(/write greeting/);
  terminal.resize(100, 30);
  await terminal.sees(/^─{99}$/m);
  expect(count(terminal.all(), "of $2.00")).toBe(1);

  developer.release();
  await terminal.sees("exit 0");
  const scrollback = terminal.all();
  for (const step of ["baseline", "planner_draft", "developer_build", "qa_validation", "deliver"])
    expect(count(scrollback, `✓ ${step} `)).toBe(1);
  expect(scrollback).toMatch(/Work starts from HEAD[^─]*Completed/);
});

test("a frame that starts on the window's first line is not copied to the scrollback as it is redrawn", async () => {
  const terminal = inTerminal(await smallProject({ developer_build: thinking() }), DO);
  await terminal.sees(/developer +write greeting\.txt +claude/);
  // Wrapping the wide frame pushes the cursor to the top.
  terminal.resize(44, 10);
  await terminal.sees(/^ {2}✓ ✓ ● build/m);
  const clock = () => /Greet the world +r-\S+ +(\S+)/.exec(terminal.screen())?.[1];
  for (const _ of [1, 2]) await expect.poll(clock, { timeout: 60_000 }).not.toBe(clock());
  expect(count(terminal.all(), "✓ ✓ ● build")).toBe(1);
});

test("Ctrl-C stops the work and says how to resume; NO_COLOR and progress_display are honoured", async () => {
  const config = { progress_display: { show_token_usage: false, show_detailed_metrics: true } };
  const project = await smallProject({ developer_build: thinking() }, { config });
  const terminal = inTerminal(project, DO, { env: { NO_COLOR: "1" } });

  const screen = await terminal.sees(/2 tool uses, 1 file change/);
  expect(screen).not.toContain("cached");
  expect(terminal.screen("-e")).not.toContain(ESCAPE);

  terminal.type("C-c");
  await terminal.sees("exit 1");
  expect(terminal.all()).toMatch(/Paid work is kept[^─]*Next +tightship resume r-/);
  expect(terminal.all()).not.toContain("──");
});

test("a terminal that has stopped reading does not stop the work", async () => {
  const developer = thinking();
  const project = await smallProject({ developer_build: developer });
  const terminal = inTerminal(project, DO);
  await terminal.sees("write greeting.txt");
  terminal.type("C-s");
  developer.release();
  await expect.poll(() => deliveredBranches(project.repo), { timeout: 60_000 }).toHaveLength(1);
  expect(terminal.all()).not.toContain("qa_validation");

  terminal.type("C-q");
  await terminal.sees("exit 0");
  expect(terminal.all()).toMatch(/✓ qa_validation[^─]*Completed/);
});

test("with the display turned off, a terminal gets plain lines", async () => {
  const developer = thinking();
  const project = await smallProject(
    { developer_build: developer },
    { config: { progress_display: { enabled: false } } },
  );
  const terminal = inTerminal(project, DO);
  await expect.poll(() => project.server.calls.length, { timeout: 60_000 }).toBe(4);
  expect(await terminal.sees("✓ planner_draft")).not.toContain("──");
  developer.release();
  await terminal.sees("exit 0");
});

test("a sprint asks about its plan in place, takes feedback, and builds on a yes", async () => {
  const project = await smallProject({ planner_finalize: [submit({ todos: [todo({ title: "Greet it warmly" })] })] });
  const terminal = inTerminal(project, SPRINT);

  await terminal.sees(/1\. Greet the world[\s\S]*Build this plan\?/);
  terminal.type("Enter");
  await terminal.sees(/Build this plan\?[\s\S]*Build this plan\?/);
  terminal.type("Be warmer", "Enter");
  await terminal.sees(/1\. Greet it warmly[\s\S]*Build this plan\?/);
  expect(project.server.calls.at(-1).text).toContain("Be warmer");
  expect(project.steps()).not.toContain("developer_build");

  terminal.type("y", "Enter");
  expect(await terminal.sees("exit 0")).toContain("Completed");
});

test("a plan that is left stays waiting, and one that is confirmed elsewhere ends the question", async () => {
  const project = await smallProject();
  const first = inTerminal(project, SPRINT);
  await first.sees("Build this plan?");
  first.type("C-c");
  expect(await first.sees("exit 0")).toMatch(/Next +tightship sprint confirm/);

  const second = inTerminal(project, ["sprint", "restart", "--wait"]);
  await second.sees("Build this plan?");
  expect((await project.run("sprint", "confirm")).code).toBe(0);
  expect(await second.sees("exit 0")).toContain("Completed");
});

test("watch joins work that is under way, and leaving it stops nothing", async () => {
  const developer = thinking();
  const project = await smallProject({ developer_build: developer });
  const request = project.do("Greet the world");
  await expect.poll(() => project.server.calls.length, { timeout: 60_000 }).toBe(4);

  const terminal = inTerminal(project, ["watch"]);
  await terminal.sees(/Greet the world +r-[\s\S]*developer +developer build/);
  terminal.type("C-c");
  expect(await terminal.sees("exit 0")).toContain("The team goes on");
  developer.release();
  expect((await request).json.status).toBe("completed");
});

test("a squad shows its rounds, with its profile's display settings", async () => {
  const files = profileFile(["pm", "engineer"], { progress_display: { show_detailed_metrics: true } });
  const project = await squadProject({ squad_engineer: held([]) }, { files });
  const args = ["squad", "--project", project.repo, "--profile", "own", "--rounds", "3", "--model", MODEL];
  const screen = await inTerminal(project, args).sees("● engineer");
  expect(screen).toMatch(/engineer +squad engineer[\s\S]*idle +pm/);
  expect(screen).toMatch(/round +\S+ 1 of 3/);
  expect(screen).toMatch(/so far +1 call/);
});
