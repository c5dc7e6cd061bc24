import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { submit, tool } from "../src/scripted/by-step.ts";
import { CLI } from "./support/cli.ts";
import { git } from "./support/git.ts";
import { smallProject } from "./support/small-project.ts";

test("the piped patch of a Latin-1 and a binary file gives exactly the delivered tree", async () => {
  const command = String.raw`printf 'th\351\n' >> menu.txt; printf '\0\377\2' > logo.bin; echo é > greeting.txt`;
  const project = await smallProject(
    { developer_build: [tool("bash", { command }), submit()] },
    { files: { "menu.txt": Buffer.from("café\n", "latin1"), "logo.bin": Buffer.from([0, 255, 1]) } },
  );
  const { repo, env } = project;
  const { id, commit } = (await project.do("Greet the world")).json;
  const patch = execFileSync(process.execPath, [CLI, "show", id, "--diff"], { cwd: repo, env });
  execFileSync("git", ["apply", "--index"], { cwd: repo, env, input: patch });
  expect(git(repo, "diff", "--cached", "--name-only")).toBe("greeting.txt\nlogo.bin\nmenu.txt");
  expect(git(repo, "write-tree")).toBe(git(repo, "rev-parse", `${commit}^{tree}`));
  expect((await project.run("show", id, "--diff", "--json")).json.diff).toContain("+é\n");
});
