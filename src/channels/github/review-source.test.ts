import { expect, it } from "vitest";
import { startGitHub } from "../../../test/support/github-server.ts";
import { CHANGED_FILES, featureRepo } from "../../../test/support/review.ts";
import { parseDiff } from "../../review/parse-diff.ts";
import { pullSource } from "./review-source.ts";

async function open(files = {}) {
  const repo = featureRepo(files);
  const github = await startGitHub({ repo });
  github.addPull({ head: "feature" });
  const env = { PATH: process.env.PATH, ...github.env };
  const workspace = { root: `${repo}/teams_generated` };
  return { github, read: () => pullSource({ reference: "1", post: false, cwd: repo, workspace, env }) };
}

const slow = { when: /\.diff$/, message: "Server Error: Sorry, this diff is taking too long to generate." };

it.each([
  ["breaks off", [{ when: /\.diff$/, cut: true }]],
  ["takes too long, with 422", [{ ...slow, status: 422 }]],
  ["takes too long, with 500", Array(4).fill({ ...slow, status: 500 })],
])("has every change when GitHub's diff %s", async (_name, faults) => {
  const { github, read } = await open();
  const whole = parseDiff((await read()).diff);
  github.faults.push(...faults);
  expect([parseDiff((await read()).diff), github.faults]).toEqual([whole, []]);
  expect(whole.map(({ path }) => path)).toEqual(Object.keys(CHANGED_FILES));
});

it("counts the files past GitHub's list, over several pages", async () => {
  const { github, read } = await open({ change: { a: "a\n", b: "b\n", c: "c\n" } });
  Object.assign(github.limits, { diffFiles: 1, listedFiles: 3, perPage: 2 });
  const { diff, notes } = await read();
  expect([parseDiff(diff).length, notes]).toEqual([3, [expect.stringMatching(/^2 more files are not reviewed/)]]);
});

it("finds the base branch's config, lenses and instructions where GitHub cuts the tree short", async () => {
  const base = { "AGENTS.md": "Rules", "teams_generated/team_runtime.yaml": "stance: frugal" };
  const { github, read } = await open({ base: { ...base, "teams_generated/lenses/sql.md": "Locks" } });
  const { paths: _, ...whole } = (await read()).base;
  expect(whole).toMatchObject({ config: "stance: frugal", lenses: [{ text: "Locks" }] });
  github.limits.treeEntries = 0;
  expect((await read()).base).toMatchObject(whole);
});

it.each(["team_runtime.yaml", "lenses/sql.md"])("refuses the base branch's %s if it is not UTF-8", async (name) => {
  const { read } = await open({ base: { [`teams_generated/${name}`]: Buffer.from("\uFEFF# Locks", "utf16le") } });
  await expect(read()).rejects.toThrow(`teams_generated/${name} of the base branch: save it as UTF-8`);
});
