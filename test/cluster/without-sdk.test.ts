import { expect, test } from "vitest";
import { commitFiles } from "../support/git.ts";
import { smallProject } from "../support/small-project.ts";

const INSTALL = expect.stringMatching(/npm install "@temporalio\/client@.*"@temporalio\/worker@/);

test("without the SDK, a worker and a coordinator with a cluster both print the install command", async () => {
  const project = await smallProject({}, { config: { cluster: { lease_seconds: 30 } } });
  expect(await project.run("worker")).toMatchObject({ code: 2, stderr: INSTALL });
  expect(await project.do("Greet")).toMatchObject({ code: 2, stderr: INSTALL });
  expect(project.server.calls).toEqual([]);
});

test("a repository cannot set up a cluster for its owner", async () => {
  const project = await smallProject();
  commitFiles(project.repo, { "teams_generated/team_runtime.yaml": "cluster:\n  lease_seconds: 30\n" });
  expect(await project.do("Greet")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("cluster is refused in a file that git tracks"),
  });
});
