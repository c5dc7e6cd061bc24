import { existsSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, makeRepo, tempDir, writeFiles } from "../../test/support/git.ts";
import { UsageError } from "../errors.ts";
import { findRepository, inspectCheckout, isTracked } from "./checkout.ts";

const env = { PATH: process.env.PATH };

test("finds the repository from a subfolder, with spaces and accents in its path", async () => {
  const repository = makeRepo({ "src/a.js": "" }, join(tempDir(), "mon dépôt "));
  expect(await findRepository(join(repository, "src"), env)).toBe(repository);
});

test("finds none in a plain or missing folder, whatever GIT_DIR says", async () => {
  const misled = { ...env, GIT_DIR: join(makeRepo(), ".git") };
  expect(await findRepository(tempDir(), misled)).toBeUndefined();
  expect(await findRepository(join(tempDir(), "gone"), misled)).toBeUndefined();
});

test("names the cause for a bare repository, and for one without commits", async () => {
  const [bare, empty] = [tempDir(), tempDir()];
  git(bare, "init", "--bare");
  git(empty, "init");
  await expect(findRepository(bare, env)).rejects.toThrow(/must be run in a work tree/);
  await expect(inspectCheckout(empty, env)).rejects.toThrow(/has no commits yet.*git commit/);
  await expect(inspectCheckout(empty, env)).rejects.toBeInstanceOf(UsageError);
});

test("reports the head, the branch or a detached HEAD, and any kind of change", async () => {
  const repository = makeRepo({ a: "1" });
  const head = git(repository, "rev-parse", "HEAD");
  expect(await inspectCheckout(repository, env)).toEqual({ head, branch: "main", dirty: false });
  git(repository, "checkout", "--detach");
  git(repository, "config", "status.showUntrackedFiles", "no");
  writeFiles(repository, { "# branch.head x": "" });
  expect(await inspectCheckout(repository, env)).toEqual({ head, branch: undefined, dirty: true });
});

test("neither refreshes the index nor runs a filter or fsmonitor, and ignores index.lock", async () => {
  const repository = makeRepo({ ".gitattributes": "* filter=a=b\n", a: "1" });
  const ran = join(tempDir(), "ran");
  git(repository, "config", "filter.a=b.clean", `touch ${ran}; cat`);
  git(repository, "config", "filter.a=b.required", "true");
  git(repository, "config", "core.fsmonitor", `touch ${ran}`);
  utimesSync(join(repository, "a"), 5, 5);
  const index = readFileSync(join(repository, ".git/index"));
  expect((await inspectCheckout(repository, env)).dirty).toBe(false);
  expect(readFileSync(join(repository, ".git/index"))).toEqual(index);
  writeFiles(repository, { ".git/index.lock": "" });
  expect((await inspectCheckout(repository, env)).dirty).toBe(false);
  expect(existsSync(ran)).toBe(false);
});

test("tells tracked files from others, and takes a name as text", async () => {
  const repository = makeRepo({ "conf/team.yaml": "" });
  writeFiles(repository, { "conf/.env": "" });
  const tracked = (path: string) => isTracked(join(repository, path), env);
  expect(await tracked("conf/team.yaml")).toBe(true);
  expect(await Promise.all(["conf/.env", "conf/*", "none/x"].map(tracked))).toEqual([false, false, false]);
  expect(await isTracked(join(tempDir(), "x"), env)).toBe(false);
});

test("does not call a file untracked when the index cannot be read", async () => {
  const repository = makeRepo({ a: "" });
  writeFiles(repository, { ".git/index": "damaged" });
  await expect(isTracked(join(repository, "a"), env)).rejects.toThrow(/index/);
});
