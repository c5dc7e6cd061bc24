import { relative } from "node:path";
import type { Env } from "../../config/env.ts";
import type { Workspace } from "../../config/workspace.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { findRepository } from "../../repo/checkout.ts";
import type { PullSource } from "../../review/source.ts";
import { type GitHub, openGitHub } from "./client.ts";
import { GitHubError, hasStatus } from "./errors.ts";
import { findSlug, parseReference } from "./repository.ts";
import { readBase } from "./review-base.ts";
import { readMemory } from "./review-comment.ts";

/** The `source` of a `review` command for a pull request. `reference` is its number or URL. */
export async function pullSource(options: {
  reference: string;
  post: boolean;
  cwd: string;
  workspace: Workspace;
  env: Env;
  onWait?(text: string): void;
}): Promise<PullSource> {
  const { reference, post, cwd, workspace, env, onWait } = options;
  const named = parseReference(reference);
  if (!named) throw new UsageError(`"${reference}" is not a pull request. Give its number or its URL.`);
  const { number } = named;
  const github = await openGitHub({ env, slug: await findSlug(cwd, env, named.slug), writes: post, onWait });
  const getPull = async () => (await github.api.pulls.get({ ...github.slug, pull_number: number })).data;
  try {
    for (let pull = await getPull(), attempt = 1; ; attempt++) {
      const changes = await readChanges(github, number, pull.changed_files);
      // The diff cannot be asked for by commit, so a push while it was read would give findings the wrong lines.
      const now = await getPull();
      if (now.head.sha !== pull.head.sha) {
        if (attempt === 3) throw new UsageError(`#${number} is being pushed to. Review it once that has stopped.`);
        pull = now;
        continue;
      }
      const root = relative((await findRepository(cwd, env)) ?? cwd, workspace.root);
      const base = await readBase(github, pull.base.sha, root);
      return {
        ...{ type: "pull", title: pull.title, body: pull.body ?? "", ...changes, base },
        pull: { ...github.slug, number, url: pull.html_url, head: pull.head.sha, post },
        memory: post ? await readMemory(github, number) : undefined,
      };
    }
  } catch (cause) {
    throw cause instanceof GitHubError ? new UsageError(messageOf(cause), { cause }) : cause;
  }
}

/** Undefined where GitHub will not make it: past 300 files or 20,000 lines (406), or when it takes too long (422, 5xx). */
async function readDiff({ api, slug }: GitHub, pull_number: number): Promise<string | undefined> {
  try {
    const { data } = await api.pulls.get({ ...slug, pull_number, mediaType: { format: "diff" } });
    return data instanceof ArrayBuffer ? Buffer.from(data).toString() : String(data);
  } catch (error) {
    if (!hasStatus(error, 406, 422, 500, 502, 503, 504)) throw error;
  }
}

/** With no diff, GitHub still lists up to 3,000 files, most with their patches. */
async function readChanges(github: GitHub, pull_number: number, total: number) {
  const { api, slug } = github;
  const withheld: PullSource["withheld"] = {};
  const diff = await readDiff(github, pull_number);
  if (diff) return { diff, withheld, notes: [] };
  const files = await api.paginate(api.pulls.listFiles, { ...slug, pull_number, per_page: 100 });
  const quoted = (path: string) =>
    `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"`;
  const texts = files.map(({ filename, previous_filename, status, patch, additions, deletions }) => {
    const [before, after] = [quoted(`a/${previous_filename ?? filename}`), quoted(`b/${filename}`)];
    if (!patch && (additions + deletions > 0 || !previous_filename))
      withheld[filename] = "binary, empty or too large for GitHub to show; review the range locally";
    return [
      `diff --git ${before} ${after}\nindex 0..0`,
      status === "added" && "new file mode 100644",
      status === "removed" && "deleted file mode 100644",
      previous_filename && `rename from ${quoted(previous_filename)}\nrename to ${quoted(filename)}`,
      patch && `--- ${before}\n+++ ${after}\n${patch}`,
    ].filter(Boolean);
  });
  const more = total - files.length;
  const notes =
    more > 0
      ? [`${more} more files are not reviewed: GitHub lists only ${files.length}. Review the range locally.`]
      : [];
  return { diff: `${texts.flat().join("\n")}\n`, withheld, notes };
}
