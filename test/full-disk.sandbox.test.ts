import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { submit, tool } from "../src/scripted/by-step.ts";
import { CLI, checkoutState, deliveredBranches, MODEL } from "./support/cli.ts";
import { git, tempDir } from "./support/git.ts";
import { smallProject, write } from "./support/small-project.ts";

test.each(["the workspace", "the state folder"])(
  "a full disk under %s stops the work with the cause, and it resumes whole",
  async (place) => {
    const small = tempDir();
    const fill = tool("bash", { command: `test -e ${small}/freed || head -c 64M /dev/zero > ${small}/filler` });
    const project = await smallProject({ developer_build: [fill, write("greeting.txt", "hello world\n"), submit()] });
    const before = checkoutState(project.repo);
    const inWorkspace = place === "the workspace";
    const tightship = `node ${CLI} --json ${inWorkspace ? `--workspace-root ${small}/team` : ""}`;
    const out = tempDir();
    const script = `
    ${tightship} do Greet --model ${MODEL} > ${out}/first; echo $? > ${out}/code
    rm ${small}/filler; touch ${small}/freed
    ${tightship} resume > ${out}/second
    cat ${out}/code; for name in first second; do tr -d '\\n' < ${out}/$name; echo; done`;
    const env = { ...project.env, ...(!inWorkspace && { XDG_STATE_HOME: join(small, "state") }) };
    const mount = ["--dev-bind", "/", "/", "--size", String(8 << 20), "--tmpfs", small];

    const { stdout } = await promisify(execFile)("bwrap", [...mount, "sh", "-c", script], { cwd: project.repo, env });

    const [code, first, second] = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect([code, first.status]).toEqual([1, "failed"]);
    expect(first.reason).toMatch(/disk is full/);
    expect(second.status).toBe("completed");
    expect(deliveredBranches(project.repo)).toEqual([second.branch]);
    expect(git(project.repo, "show", `${second.branch}:greeting.txt`)).toBe("hello world");
    expect(checkoutState(project.repo)).toEqual(before);
  },
);
