import { expect, it } from "vitest";
import { byStep } from "../../src/scripted/by-step.ts";
import { git, tempDir, writeFiles } from "../support/git.ts";
import { featureRepo, INJECTION, panelSteps } from "../support/review.ts";
import { DIALECTS } from "./dialects.ts";
import { projectWithClis } from "./project.ts";

it.each(Object.entries(DIALECTS))("reviews a branch, and a diff outside git, on %s", async (_, { model, submit }) => {
  const steps = Object.fromEntries(Object.keys(panelSteps()).map((step) => [step, [submit()]]));
  const script = byStep({ ...steps, lens_security: [submit({ findings: [INJECTION] })] });
  const [repo, folder] = [featureRepo(), tempDir()];
  writeFiles(folder, { "a.diff": git(repo, "diff", "main") });
  for (const [cwd, flags] of [
    [repo, []],
    [folder, ["--diff", "a.diff"]],
  ]) {
    const project = await projectWithClis({ repo: cwd, script });
    const { json, stderr } = await project.run("review", "--json", "--model", model, ...flags);
    expect(json, stderr).toMatchObject({ status: "completed", findings: [{ path: INJECTION.path, line: 2 }] });
    expect(project.billed()).toEqual(project.served());
  }
});
