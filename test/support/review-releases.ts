import { git, tempDir } from "./git.ts";
import { unpack } from "./minimist.ts";

/** A repository with one commit for each published version of a package, tagged with that version. */
export function releasesRepo(name, versions) {
  const repo = tempDir();
  git(repo, "init", "--quiet", "--initial-branch=main", "--template=");
  for (const version of versions) {
    git(repo, "--work-tree", unpack(`${name}@${version}`), "add", "--all", "--force");
    git(repo, "commit", "--quiet", "--message", `Release ${version}`);
    git(repo, "tag", version);
  }
  git(repo, "reset", "--quiet", "--hard");
  return repo;
}
