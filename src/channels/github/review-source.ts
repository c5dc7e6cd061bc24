import { posix, relative } from "node:path";
import type { Env } from "../../config/env.ts";
import { CONFIG_FILE, WORKSPACE_PLACES, type Workspace } from "../../config/workspace.ts";
import { CONVENTION_FILES } from "../../context/conventions.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { findRepository } from "../../repo/checkout.ts";
import { isLensFile, LENS_FOLDER } from "../../review/lens-files.ts";
import type { Source } from "../../review/source.ts";
import { type GitHub, openGitHub } from "./client.ts";
import { GitHubError, hasStatus } from "./errors.ts";
import { findSlug, parseReference } from "./repository.ts";
import { readMemory } from "./review-comment.ts";

type PullSource = Extract<Source, { type: "pull" }>;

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

/** Past 300 files or 20,000 lines GitHub gives no diff, but still lists up to 3,000 files, most with their patches. */
async function readChanges({ api, slug }: GitHub, pull_number: number, total: number) {
  const withheld: PullSource["withheld"] = {};
  try {
    const { data } = await api.pulls.get({ ...slug, pull_number, mediaType: { format: "diff" } });
    return { diff: data instanceof ArrayBuffer ? Buffer.from(data).toString() : String(data), withheld, notes: [] };
  } catch (error) {
    if (!hasStatus(error, 406, 422)) throw error;
  }
  const files = await api.paginate(api.pulls.listFiles, { ...slug, pull_number, per_page: 100 });
  const quoted = (path: string) =>
    `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"`;
  const texts = files.map(({ filename, previous_filename, status, patch, additions, deletions }) => {
    const [before, after] = [quoted(`a/${previous_filename ?? filename}`), quoted(`b/${filename}`)];
    if (!patch && additions + deletions > 0)
      withheld[filename] = "too large for GitHub to show; review the range locally";
    else if (!patch && !previous_filename) withheld[filename] = "binary, empty or changed only in mode";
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

/** `root` is the workspace's place in the checkout. A pull request can move that, so the usual places count too. */
async function readBase({ api, slug }: GitHub, commit: string, root: string): Promise<PullSource["base"]> {
  const { data } = await api.git.getTree({ ...slug, tree_sha: commit, recursive: "true" });
  const blobs = new Map(data.tree.flatMap(({ type, path, sha }) => (type === "blob" ? [[path, sha]] : [])));
  const paths = [...blobs.keys()];
  const read = async (path: string) => {
    if (!blobs.has(path) && !data.truncated) return "";
    const file = await api.repos.getContent({ ...slug, path, ref: commit }).catch((error) => {
      if (!hasStatus(error, 404)) throw error;
    });
    return file && "content" in file.data ? Buffer.from(file.data.content, "base64").toString() : "";
  };
  const lensesIn = (folder: string) =>
    paths.filter((path) => posix.dirname(path) === posix.join(folder, LENS_FOLDER) && isLensFile(posix.basename(path)));
  const places = [root, ...WORKSPACE_PLACES];
  const home =
    places.find((folder) => blobs.has(posix.join(folder, CONFIG_FILE))) ??
    places.find((folder) => folder !== "" && lensesIn(folder).length > 0) ??
    root;
  return {
    paths,
    config: await read(posix.join(home, CONFIG_FILE)),
    conventions: await Promise.all(CONVENTION_FILES.map(read)),
    lenses: await Promise.all(lensesIn(home).map(async (file) => ({ file, text: await read(file) }))),
  };
}
