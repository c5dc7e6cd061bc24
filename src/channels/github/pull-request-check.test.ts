import { expect, test } from "vitest";
import { makeRepo } from "../../../test/support/git.ts";
import { startGitHub } from "../../../test/support/github-server.ts";
import { SMALL_FILES, smallProject } from "../../../test/support/small-project.ts";

test("doctor asks GitHub only if something is published, needs no push for issues, and names a bad token", async () => {
  const repo = makeRepo(SMALL_FILES);
  const github = await startGitHub({ repo });
  const project = await smallProject({}, { repo, config: {}, env: { ...github.env, GH_TOKEN: "reader-token" } });
  const doctor = async () => (await project.run("doctor", "--json")).json.checks.find(({ name }) => name === "github");
  expect([await doctor(), github.requests]).toEqual([undefined, []]);

  project.configure({ github: { sprint_issues: true } });
  expect(await doctor()).toMatchObject({ ok: true, detail: "acme/app, as reader." });

  project.env.GH_TOKEN = "revoked-token";
  const refused = await doctor();
  expect(refused).toMatchObject({ ok: false, detail: expect.stringContaining("GH_TOKEN") });
  expect(refused.detail).not.toContain("revoked-token");
});
