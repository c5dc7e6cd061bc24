import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../../test/support/git.ts";
import { put, textOf } from "../../test/support/shell-site.ts";
import { destinations } from "./destinations.ts";
import { copyToolSettings } from "./tool-settings.ts";

function copy(name, text, { share = false } = {}) {
  const [home, stateDir] = [tempDir(), tempDir()];
  const file = put(join(home, name), text);
  const settings = copyToolSettings({ env: { HOME: home }, stateDir, shared: share ? [file] : [] });
  return { ...settings, copied: settings.copies.map(textOf).join("") };
}

test.each([
  [
    ".npmrc",
    "\uFEFF@team:registry = https://one.test/npm/\r\n//one.test/:_authToken=dummy\r\n_auth=dummy\r\n; dummy\r\n",
    "@team:registry = https://one.test/npm/\n",
  ],
  [".yarnrc", 'registry "https://one.test"\n"//one.test/:_authToken" "dummy"\n', 'registry "https://one.test"\n'],
  [
    ".yarnrc.yml",
    'npmRegistryServer: "https://one.test"\nnpmScopes:\n  team:\n    npmRegistryServer: "https://two.test"\n    npmAuthToken: dummy\n',
    'npmRegistryServer: "https://one.test"\n',
  ],
  [
    ".config/pip/pip.conf",
    "[global]\nproxy =\n  http://dummy.test\nextra_index_url =\n  https://me:dummy@one.test/simple\n",
    "[global]\nextra_index_url =\n  https://one.test/simple\n",
  ],
  [
    ".cargo/config.toml",
    '[registries.team]\ntoken = "dummy"\nindex = "sparse+https://one.test/"\n[env]\nKEY = "dummy"\n',
    '[registries.team]\nindex = "sparse+https://one.test/"\n',
  ],
  [".config/go/env", "GOPROXY=https://me:dummy@one.test,direct\nGOAUTH=dummy\n", "GOPROXY=https://one.test,direct\n"],
])("the registry of %s carries over, and its secrets do not", (name, text, expected) => {
  const { copied, text: named } = copy(name, text);
  expect(copied).toContain(expected);
  expect(copied).not.toContain("dummy");
  expect(destinations({ hosts: [], ports: [] }, named).hosts).toContain("one.test:443");
});

test("uv finds its index among the system's settings, which a project's own do not hide", () => {
  const index = '[[index]]\nurl = "https://one.test/simple"\ndefault = true\n';
  const { env } = copy(".config/uv/uv.toml", index);
  expect(textOf(join(env.XDG_CONFIG_DIRS, "uv/uv.toml"))).toBe(index);
});

test("a file that the owner shares keeps its token", () => {
  expect(copy(".npmrc", "//one.test/:_authToken=dummy", { share: true }).copied).toContain("_authToken=dummy");
});
