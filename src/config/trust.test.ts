import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { makeRepo } from "../../test/support/git.ts";
import { refusal, workspaceAt } from "../../test/support/workspace-files.ts";
import { loadEnv } from "./env.ts";
import { loadConfig } from "./load.ts";

test.each([
  ["sandbox:\n  enabled: Off", "sandbox.enabled"],
  ["sandbox:\n  hosts: [example.com]", "sandbox.hosts"],
  ["sandbox:\n  ports: 5432", "sandbox.ports"],
  ["sandbox:\n  env: [TOKEN]", "sandbox.env"],
  ["sandbox:\n  copy: [.env]", "sandbox.copy"],
  ["sandbox:\n  read: [/opt]", "sandbox.read"],
  ["providers:\n  own: {base_url: 'http://localhost:1'}", "providers.own"],
  ["ingress: {dm: &no false}\nsandbox: {enabled: *no}", "sandbox.enabled"],
])("%j is refused in a tracked file, and taken from an untracked one", async (text, key) => {
  const tracked = workspaceAt(makeRepo({ "team_runtime.yaml": text }));
  expect(await refusal(loadConfig(tracked))).toEqual([
    expect.stringMatching(`^team_runtime.yaml:2: ${key} is refused .* move it to team_runtime.local.yaml`),
  ]);
  const local = workspaceAt(makeRepo({ "team_runtime.yaml": "stance: frugal" }), { "team_runtime.local.yaml": text });
  expect(await loadConfig(local)).toHaveProperty(key);
});

test("a tracked local file is not the owner's either", async () => {
  const options = workspaceAt(makeRepo({ "team_runtime.local.yaml": "sandbox: {enabled: false}" }));
  expect(await refusal(loadConfig(options))).toEqual([expect.stringContaining("git rm --cached")]);
});

test("a link to a tracked file counts as tracked", async () => {
  const root = makeRepo({ "shared.yaml": "sandbox: {enabled: false}" });
  symlinkSync("shared.yaml", join(root, "team_runtime.local.yaml"));
  await expect(loadConfig(workspaceAt(root))).rejects.toThrow("git tracks");
});

test("git is not asked about files that widen nothing", async () => {
  const { workspace } = workspaceAt(
    makeRepo({ "team_runtime.yaml": "sandbox: {enabled: true, hosts: []}\nproviders: {}", ".env": "# none\nKEY=\n" }),
  );
  const isTracked = vi.fn();
  await loadConfig({ workspace, isTracked });
  await loadEnv({ workspace, env: {}, isTracked });
  expect(isTracked).not.toHaveBeenCalled();
});

test.each(["OPENAI_BASE_URL", "PATH", "NODE_OPTIONS", "GIT_SSH_COMMAND", "ANYTHING"])(
  "a tracked .env cannot set %s",
  async (name) => {
    const options = workspaceAt(makeRepo({ ".env": `${name}=x\n` }));
    expect(await refusal(loadEnv({ ...options, env: {} }))).toEqual([expect.stringContaining("git tracks it")]);
  },
);
