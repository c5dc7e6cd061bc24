import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resolveWorkspace } from "../src/config/workspace.ts";
import { startWired } from "./chaos/run.ts";
import { MODEL } from "./support/cli.ts";
import { git, tempDir } from "./support/git.ts";
import { smallProject } from "./support/small-project.ts";
import { squadProject } from "./support/squad.ts";

async function killAt(aim, project, ...args) {
  const { child, done } = startWired(project, [...args, "--model", MODEL], { aim });
  await done;
  expect(child.signalCode).toBe("SIGKILL");
}

test("the next command removes a half-made socket folder and a half-made clone", async () => {
  const TMPDIR = tempDir();
  const project = await smallProject({}, { env: { TMPDIR } });
  await killAt("tightship-socket-", project, "do", "Greet the world");
  await killAt("exit git init --bare", project, "do", "Greet the world");

  expect((await project.run("resume")).code).toBe(0);

  const { stateDir } = resolveWorkspace({ cwd: project.repo, env: project.env });
  expect(readdirSync(stateDir).filter((name) => name.startsWith("clone"))).toEqual(["clone.git"]);
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith("tightship"))).toEqual([]);
});

test("a squad that is killed as it creates its repository commits the prompt once", async () => {
  const project = await squadProject();
  await killAt("exit git commit", project, "squad", "--project", project.repo);
  expect((await project.squad()).json).toMatchObject({ status: "completed", merged: true });
  expect(git(project.repo, "log", "--format=%s").match(/Add the squad's prompt/g)).toHaveLength(1);
});

test("the next writer writes the report that a kill left unwritten, and no half-made page is left", async () => {
  const project = await smallProject();
  await killAt("DELETE FROM journal", project, "do", "Greet the world");
  await killAt(`writeFile ${project.root}/shared_workspace/.page-draft`, project, "backlog", "add", "Something else");

  expect((await project.run("backlog", "add", "A third thing")).code).toBe(0);

  const [{ id }] = project.query("SELECT id FROM work WHERE status = 'completed'");
  const pages = join(project.root, "shared_workspace");
  expect(readFileSync(join(pages, "requests", id, "report.md"), "utf8")).toContain("Greet the world");
  expect(readdirSync(pages, { recursive: true }).filter((path) => /\.(?!md$)/.test(path))).toEqual([]);
});
