import { expect, onTestFinished, test } from "vitest";
import { submit } from "../../src/scripted/by-step.ts";
import { openPage } from "../support/browser.ts";
import { deliveredBranches, MODEL } from "../support/cli.ts";
import { held, startDashboard } from "../support/dashboard.ts";
import { finds, INJECTION, reviewProject } from "../support/review.ts";
import { inTurn, smallProject, todo, write } from "../support/small-project.ts";

const HTML = '<img src=x onerror="document.title=1"><b>bold</b>';
const see = (page, text) => page.getByText(text).first().waitFor();
const press = (page, name) => page.getByRole("button", { name }).click();
const go = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

test("a sprint is watched live from the daemon's page, and its plan is confirmed by a click", async () => {
  const developer = held([write("greeting.txt", "hello world\n"), submit({ summary: "Greet the world" })], 1);
  const project = await smallProject({
    developer_build: developer,
    planner_finalize: [submit({ todos: [todo({ title: "Greet it warmly" })] })],
  });
  await project.run("start");
  onTestFinished(() => project.run("stop"));
  const { url } = (await project.run("dashboard", "--json")).json;
  const { page, requests } = await openPage(url);
  await see(page, "No work yet");
  await see(page, "Daemon running");

  await project.run("sprint", "start", "--milestone", "Greetings", "--model", MODEL);
  await see(page, "Estimated at");
  const feedback = page.getByLabel("What should change in the plan?");
  await feedback.fill("Be warmer");
  await project.run("backlog", "add", "Something later");
  await see(page, "1 item in the backlog");
  expect(await feedback.evaluate((field) => [field.value, field === document.activeElement])).toEqual([
    "Be warmer",
    true,
  ]);
  await press(page, "Send feedback");
  await see(page, "Greet it warmly");
  expect(project.steps()).not.toContain("developer_build");

  await press(page, "Confirm plan");
  await page.locator(".agents").getByText("write greeting.txt").waitFor();
  expect(await page.locator(".pipeline .active").textContent()).toBe("build");
  await go(page, "Board");
  await page.locator(".lane", { hasText: "Building" }).getByText("Greet it warmly").waitFor();
  developer.release();
  await page.locator(".lane", { hasText: "Done" }).getByText("Greet it warmly").click();
  await see(page, "git merge tightship/");
  await see(page, "+hello world");
  expect(deliveredBranches(project.repo)).not.toEqual([]);

  await go(page, "Spend");
  await page.locator(".estimates").getByText("Greetings").waitFor();
  await see(page, MODEL);

  const token = url.split("=")[1];
  expect(page.url()).not.toContain(token);
  for (const request of requests)
    expect(`${request.url().split("#")[0]} ${request.headers().referer}`).not.toContain(token);
});

test("with no daemon, a cap is raised, a question answered by keyboard, and text stays text at phone width", async () => {
  const project = await smallProject({
    planner_draft: inTurn(
      [submit({ outcome: "block", summary: `Which one? ${HTML}` })],
      [submit({ todos: [todo({ title: HTML })] })],
    ),
    developer_build: [write("greeting.txt", `bug ${HTML}\n`), submit()],
    developer_revision: [write("greeting.txt", `\x1b[31m${HTML}${" wide".repeat(60)}\n`), submit()],
  });
  const { id } = (await project.do(`Greet ${HTML}${"x".repeat(80)}`, "--cap", "0.001")).json;
  const { url } = await startDashboard(project);
  const { page } = await openPage(url, { viewport: { width: 360, height: 700 } });

  await page.getByLabel("New cap in USD").fill("3");
  await press(page, "Raise the cap");
  await page.getByLabel("Your answer").focus();
  await page.keyboard.type("The first");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.locator(".badge", { hasText: "completed" }).waitFor();
  expect(project.server.calls.at(-1).step).toBe("qa_validation");

  const screens = {
    [`work/${id}`]: `+${HTML}`,
    board: HTML,
    work: `Greet ${HTML}`,
    spend: "By role",
    "": "Recent work",
  };
  for (const [address, text] of Object.entries(screens)) {
    await page.evaluate((hash) => location.assign(hash), `#/${address}`);
    await see(page, text);
    expect(await page.locator("main img, main b").count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }

  await page.evaluate((hash) => location.assign(hash), `#/work/${id}`);
  await see(page, "of $3.00");
  await page.getByText("Output of make test (failed)").click();
  await page.locator("pre").getByText(`bug ${HTML}`).waitFor();
});

test("work is cancelled from the page, a theme is kept, and a page without its link says how to get one", async () => {
  const project = await smallProject({ developer_build: held([]) });
  const { url, origin } = await startDashboard(project);
  const { page } = await openPage(origin);
  await see(page, "This page needs its link");
  await page.goto(url);

  const request = project.do("Greet the world");
  await page.locator(".card").getByRole("link", { name: "Greet the world" }).click();
  page.on("dialog", (dialog) => dialog.accept());
  await press(page, "Cancel");
  expect((await request).json.status).toBe("cancelled");
  await see(page, "Cancelled by the owner.");

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await press(page, "Use the dark theme");
  await page.reload();
  await see(page, "Cancelled by the owner.");
  expect(await background()).not.toBe(light);
});

test("a review's findings are shown with what was not reviewed", async () => {
  const project = await reviewProject({ lens_correctness: finds(INJECTION) }, { change: { "logo.png": "\0\0" } });
  const { id } = (await project.review("--json")).json;
  const { page } = await openPage((await startDashboard(project)).url);
  await go(page, "Work");
  await go(page, "reviews");
  await page.locator(`.rows a[href$="${id}"]`).click();
  await page.locator(".panel", { hasText: "Findings" }).getByText("src/user.js:2").waitFor();
  await page.locator(".panel", { hasText: "Not reviewed" }).getByText("logo.png").waitFor();
});

test("an unpriced day is not shown as free, and work at the day's cap is not offered a higher cap of its own", async () => {
  const project = await smallProject({}, { config: { caps: { day: 0.0001 } } });
  expect((await project.do("Greet", "--model", "anthropic/no-such-price")).json.cost_usd).toBe(null);
  const { id, cause, next } = (await project.do("Greet again")).json;
  expect([cause, next]).toEqual(["cap", `tightship resume ${id}`]);
  const { page } = await openPage((await startDashboard(project)).url);
  await see(page, "Raise caps.day");
  expect(await page.locator(".controls button").allTextContents()).toEqual(["Resume", "Cancel"]);

  await go(page, "Spend");
  expect(await page.locator(".tile", { hasText: "Busiest day" }).textContent()).toMatch(/day\d+ unpriced calls/);
  expect(await page.locator(".numbers").first().textContent()).toContain("unpriced");
});
