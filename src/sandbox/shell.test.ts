import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { put, shellSite } from "../../test/support/shell-site.ts";
import { supervisionTests } from "../../test/support/supervision.ts";

describe("with the sandbox off", () => supervisionTests({ enabled: false }));

test("lists what a CLI's own sandbox must hide, and nothing that holds a worktree", () => {
  const { shell, home, repository, workspace } = shellSite();
  const secrets = [put(join(home, ".codex/auth.json")), put(join(home, "projects/.env"))];
  expect(shell.hidden).toEqual(expect.arrayContaining([repository, workspace.root, join(home, ".codex"), secrets[1]]));
  expect(shell.hidden.filter((path) => workspace.stateDir.startsWith(path))).toEqual([]);
});
