import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../../test/support/git.ts";
import { put } from "../../test/support/shell-site.ts";
import { fileView, rules } from "./file-view.ts";
import { commandLine } from "./launch.ts";
import { seatbelt } from "./seatbelt.ts";

test("the macOS profile hides the home folder, opens the worktree, and closes the network", async () => {
  const home = join(tempDir(), "[a]*");
  const worktree = join(home, "worktree");
  mkdirSync(worktree, { recursive: true });
  const link = put(join(worktree, ".git"));
  const view = fileView([...rules("scratch", [home]), ...rules("write", [worktree]), ...rules("read", [link])]);
  const network = { hosts: ["listed.test"], ports: [] };
  const { prefix, env } = await seatbelt({ view, network, env: {}, onBlocked() {}, defer: onTestFinished });

  const [profile] = prefix.filter((word) => word.includes("sandbox-exec"));
  const rule = (opening) => profile.split(/^(?=\()/m).find((text) => text.startsWith(`(${opening}\n`));
  expect(rule("deny file-read*")).toContain(`(subpath "${home}")`);
  expect(rule("allow file-write*")).toContain(`(subpath "${worktree}")`);
  expect(rule("allow file-write*")).not.toContain("(regex");
  expect(rule("deny file-write*")).toContain(`(subpath "${link}")`);
  expect(profile).not.toContain("(allow network*)");
  expect(env.HTTPS_PROXY).toMatch(/^http:\/\/tightship:\w{32}@127\.0\.0\.1:\d+$/);
});

test("on macOS a command gets the temp folder that the profile opens, and Java the proxy", async () => {
  const network = { hosts: ["listed.test"], ports: [] };
  const launch = await seatbelt({ view: fileView([]), network, env: {}, onBlocked() {}, defer: onTestFinished });
  const standIn = put(join(tempDir(), "sandbox-exec"), '#!/bin/sh\nshift 2; exec "$@"\n');
  chmodSync(standIn, 0o755);
  const [file, ...args] = commandLine(launch, ["sh", "-c", 'echo "$TMPDIR"; echo "$JAVA_TOOL_OPTIONS"'], false).map(
    (word) => word.replace("/usr/bin/sandbox-exec", standIn),
  );
  const env = { PATH: process.env.PATH, ...launch.env };
  const output = execFileSync(file, args, { env, stdio: ["ignore", "pipe", "pipe", "pipe"], encoding: "utf8" });
  const [temp, java] = output.split("\n");
  expect(launch.prefix.join()).toContain(`(subpath "${temp}")`);
  expect(java).toMatch(/preferIPv4Stack=true .*-Dhttps\.proxyPort=\d+/);
});
