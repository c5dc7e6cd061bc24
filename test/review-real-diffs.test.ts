import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { anchor } from "../src/review/anchor.ts";
import { linesOf } from "../src/review/diff.ts";
import { git } from "./support/git.ts";
import { planDiff } from "./support/review.ts";
import { releasesRepo } from "./support/review-releases.ts";

/** 21 diffs, with renames, deletions, bundles, source maps, images and files that lack a last newline. */
const RELEASES = {
  minimist: ["0.0.8", "1.2.0", "1.2.6", "1.2.8"],
  semver: ["6.3.0", "7.0.0", "7.5.4", "7.6.3"],
  qs: ["6.5.2", "6.9.7", "6.11.0", "6.13.0"],
  chalk: ["2.4.2", "3.0.0", "4.1.2", "5.3.0"],
  underscore: ["1.9.2", "1.10.2", "1.11.0", "1.12.0"],
  debug: ["2.6.9", "3.2.7", "4.1.1", "4.3.7"],
  "node-notifier": ["4.6.1", "5.4.3", "8.0.2", "10.0.1"],
};

test.each(Object.entries(RELEASES))(
  "accounts for every file and line between releases of %s",
  async (name, versions) => {
    const repo = releasesRepo(name, versions);
    const output = (...args) => execFileSync("git", args, { cwd: repo, encoding: "utf8", maxBuffer: 1 << 28 });
    for (const [index, to] of versions.slice(1).entries()) {
      const range = ["-M", versions[index], to];
      const { files, plan, texts } = await planDiff(output("diff", ...range));
      const numstat = [
        ...output("diff", "--numstat", "-z", ...range).matchAll(/(\d+|-)\t(\d+|-)\t(?:\0[^\0]+\0)?([^\0]+)\0/g),
      ];
      expect(plan.files.map(({ path, added, deleted }) => [path, added, deleted])).toEqual(
        numstat.map(([, added, deleted, path]) => [path, Number(added) || 0, Number(deleted) || 0]),
      );

      git(repo, "checkout", "--quiet", to);
      const shown = Object.entries(texts).flatMap(([key, text]) => (key.includes("/slice/") ? text : []));
      const shownLines = new Set(shown.join("\n").split("\n"));
      const asked = new Set(plan.calls.flatMap((call) => call.files));
      let anchored = 0;
      for (const [position, file] of files.entries()) {
        expect(asked.has(position), file.path).toBe(!plan.files[position].skipped);
        if (file.status === "deleted" || !asked.has(position)) continue;
        const lines = readFileSync(join(repo, file.path), "utf8").split(/\r?\n/);
        const added = linesOf(file, "+").filter(({ text }) => text.length < 1_000 && !text.includes("[masked"));
        expect(added.filter(({ line, text }) => lines[line - 1] !== text || !shownLines.has(`+${text}`))).toEqual([]);
        for (const { line, text } of added.filter((_, at) => at % Math.ceil(added.length / 10) === 0)) {
          const found = anchor(file, text).line;
          const alike = added.filter(
            (other) => other.text.replace(/\s+/g, " ").trim() === text.replace(/\s+/g, " ").trim(),
          );
          expect(found, `${file.path}:${line}`).toBe(alike.length === 1 && text.trim() ? line : undefined);
          anchored += Number(found !== undefined);
        }
      }
      expect(anchored).toBeGreaterThan(0);
    }
  },
);
