import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../../test/support/git.ts";
import { put } from "../../test/support/shell-site.ts";
import { fileView, rules } from "./file-view.ts";
import { seatbelt } from "./seatbelt.ts";

test("the macOS profile hides the home folder, opens the worktree, and closes the network", async () => {
  const home = tempDir();
  const worktree = join(home, "worktree");
  mkdirSync(worktree);
  const link = put(join(worktree, ".git"));
  const view = fileView([...rules("scratch", [home]), ...rules("write", [worktree]), ...rules("read", [link])]);
  const network = { hosts: ["listed.test"], ports: [] };
  const { prefix, env } = await seatbelt({ view, network, env: {}, onBlocked() {}, defer: onTestFinished });

  const [profile] = prefix.filter((word) => word.includes("sandbox-exec"));
  const rule = (opening) => profile.split(/^(?=\()/m).find((text) => text.startsWith(`(${opening}\n`));
  expect(rule("deny file-read*")).toContain(`(subpath "${home}")`);
  expect(rule("allow file-write*")).toContain(`(subpath "${worktree}")`);
  expect(rule("deny file-write*")).toContain(`(subpath "${link}")`);
  expect(profile).not.toContain("(allow network*)");
  expect(env.HTTPS_PROXY).toMatch(/^http:\/\/tightship:\w{32}@127\.0\.0\.1:\d+$/);
});
