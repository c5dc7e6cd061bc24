import { join } from "node:path";
import { test } from "vitest";
import { DEMO_FILES, DEMO_TASK, demoScript } from "../src/scripted/demo.ts";
import { paced } from "../src/scripted/paced.ts";
import { openBrowser, openPage } from "../test/support/browser.ts";
import { openProject } from "../test/support/cli.ts";
import { startDashboard } from "../test/support/dashboard.ts";
import { makeRepo, tempDir } from "../test/support/git.ts";
import { inTerminal } from "../test/support/tmux.ts";
import { terminalPage } from "./screenshots-terminal.ts";

/** `npm run screenshots` makes the README's images from the demo, which is held still while QA reads the tests. */

const IMAGES = join(import.meta.dirname, "../docs/images");

test("screenshots", async () => {
  const script = paced(
    (call) => (call.step === "qa_validation" && call.turn === 1 ? { fault: "hang" } : demoScript(call)),
    1_100,
  );
  const project = await openProject({ repo: makeRepo(DEMO_FILES, join(tempDir(), "durations")), script });
  const browser = await openBrowser("--disable-lcd-text");
  const { url } = await startDashboard(project);
  const { page } = await openPage(url, { browser, viewport: { width: 1200, height: 1020 } });
  const args = ["do", DEMO_TASK, "--model", "anthropic/claude-sonnet-5-5", "--cap", "2"];
  const terminal = inTerminal(project, args, { columns: 100, rows: 28 });
  await page.locator(".card").getByRole("link", { name: DEMO_TASK }).click();
  await terminal.sees(/qa +read duration\.test\.js[\s\S]*qa +read duration\.test\.js/);

  const screen = terminal.screen("-e").trimEnd().split("\n");
  const shot = await browser.newPage();
  await shot.setContent(terminalPage(screen.slice(screen.findIndex((line) => line.includes("baseline"))).join("\n")));
  await shot.locator("pre").screenshot({ path: join(IMAGES, "terminal.png"), omitBackground: true });

  await page.locator(".timeline").getByText("QA validation").waitFor();
  await page.screenshot({ path: join(IMAGES, "dashboard.png"), animations: "disabled" });
});
