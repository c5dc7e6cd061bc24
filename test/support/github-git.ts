import { execFileSync, spawnSync } from "node:child_process";

/** The parts of the loopback GitHub that real git answers, from the repository at `repo`. */

const STATUSES = { A: "added", D: "removed", R: "renamed" };

export function gitData(repo) {
  const raw = (...args) =>
    execFileSync("git", args, { cwd: repo, encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" });
  const diffOf = (pull, ...flags) => raw("diff", "-M", ...flags, `${pull.base}...${pull.head}`, "--");
  return {
    diffOf,
    shaOf: (branch) => raw("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`).trim(),
    isAhead: ({ base, head }) => raw("rev-list", "-1", `${base}..${head}`) !== "",
    blob: (sha) => Buffer.from(raw("cat-file", "blob", sha)),
    entries: (...args) =>
      Array.from(raw("ls-tree", "-z", ...args).matchAll(/(\d+) (\w+) (\w+)\t([^\0]*)\0/g), (entry) => {
        const [, mode, type, sha, path] = entry;
        return { mode, type, sha, path };
      }),

    /** A binary file has no patch. Neither has a very long one, whose counts may then be 0 too. */
    filesOf(pull, maxLines) {
      const names = diffOf(pull, "--name-status", "-z").split("\0");
      const texts = diffOf(pull).split(/^(?=diff --git )/m);
      return texts.filter(Boolean).map((text) => {
        const [letter] = names.shift();
        const previous_filename = letter === "R" ? names.shift() : undefined;
        const all = text.includes("\n@@") ? text.slice(text.indexOf("\n@@") + 1, -1).split("\n") : [];
        const lines = all.length <= maxLines ? all : [];
        const [additions, deletions] = ["+", "-"].map((sign) => lines.filter((line) => line[0] === sign).length);
        const [status, patch] = [STATUSES[letter] ?? "modified", lines.join("\n") || undefined];
        return { filename: names.shift(), previous_filename, status, additions, deletions, patch };
      });
    },

    /** A push, over git's smart HTTP. */
    async receivePack(c) {
      const advertising = c.req.method === "GET";
      const args = ["receive-pack", "--stateless-rpc", ...(advertising ? ["--advertise-refs"] : []), repo];
      const input = Buffer.from(await c.req.arrayBuffer());
      const { stdout } = spawnSync("git", args, { input, env: { PATH: process.env.PATH } });
      const body = Buffer.concat([Buffer.from(advertising ? "001f# service=git-receive-pack\n0000" : ""), stdout]);
      const type = `application/x-git-receive-pack-${advertising ? "advertisement" : "result"}`;
      return c.body(body, 200, { "content-type": type });
    },
  };
}
