import { expect, it } from "vitest";
import { git, makeRepo } from "../../../test/support/git.ts";
import { startGitHub } from "../../../test/support/github-server.ts";
import { issueOfTask, issueTask } from "./issue-task.ts";

it("names an issue with its repository when the pull request will go to a fork", async () => {
  const github = await startGitHub();
  const { html_url } = github.addIssue({});
  const folder = makeRepo();
  git(folder, "remote", "add", "upstream", "https://github.example/acme/app");
  async function nameFrom(GITHUB_REPOSITORY) {
    const env = { PATH: process.env.PATH, ...github.env, GITHUB_REPOSITORY };
    return issueOfTask((await issueTask(html_url, { folder, env })).task);
  }
  expect([await nameFrom("Acme/App"), await nameFrom("me/app")]).toEqual(["#1", "acme/app#1"]);
});
