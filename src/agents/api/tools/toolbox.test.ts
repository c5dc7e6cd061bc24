import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { agentSession } from "../../../../test/support/agent-host.ts";
import { tempDir, writeFiles } from "../../../../test/support/git.ts";
import { submit, tool } from "../../../scripted/by-step.ts";

/** Runs the calls, each `[name, input]`, as one response. */
async function call(calls, { prepare, task, ...options } = {}) {
  const tools = calls.map(([name, input]) => ({ name, input }));
  const session = await agentSession({ script: [{ tools }, submit()], ...options });
  prepare?.(session.dir);
  await session.run(task);
  return { ...session, results: session.results().slice(0, -1) };
}
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

it("answers a bad call with something that the model can act on", async () => {
  const { results } = await call(
    [
      ["patch", {}],
      ["read", { file: "a.txt" }],
      ["read", '{"path": '],
      ["read", { path: "b.txt" }],
      ["read", { path: "." }],
      ["read", { path: "a.txt", offset: 9 }],
      ["read", { path: "a.txt", offset: null, limit: "1" }],
      ["search", { pattern: "(" }],
      ["recall", { id: "r99" }],
      ["bash", { command: "echo no >&2; exit 3" }],
      ["bash", { command: "sleep 60" }],
    ],
    { model: "openai/gpt-5.2", config: { limits: { command_seconds: 1 } } },
  );
  expect(results).toEqual(
    matching(
      ...[/No such tool.*read/, /Bad arguments.*path/s, /not a JSON object/, /b.txt does not exist/, /is a folder/],
      ...[
        /only 1 lines/,
        /^one\n$/,
        /parenthes|Unmatched/,
        /Nothing has the id/,
        /^no\n\[exit 3\]$/,
        /timed out after 1 s/,
      ],
    ),
  );
});

it("gives a read-only step no tool that writes", async () => {
  const { results, dir } = await call([["write", { path: "a.txt", content: "x" }]], { task: { access: "read" } });
  expect(results).toEqual(matching(/No such tool. There are: list, read, search, bash, recall, submit/));
  expect(readFileSync(join(dir, "a.txt"), "utf8")).toBe("one\n");
});

describe("file tools", () => {
  it("stay inside the worktree and out of .git, whatever the links", async () => {
    const outside = tempDir();
    writeFiles(outside, { "secret.txt": "hidden" });
    const paths = [join(outside, "secret.txt"), "../x", "out/secret.txt", "out/new/x", "link", "dangling", "chain"];
    const gitPaths = [".git", ".GIT/config", "sub/.git/config", "to-git"];
    const calls = (path) => [
      ["read", { path }],
      ["write", { path, content: "x" }],
      ["edit", { path, old: "hidden", new: "x" }],
      ["search", { path, pattern: "hidden" }],
      ["list", { path }],
    ];
    const { results } = await call(
      [
        ...paths.flatMap(calls),
        ["delete", { path: "out/secret.txt" }],
        ...gitPaths.flatMap(calls),
        ["delete", { path: ".git" }],
        ["delete", { path: "link" }],
      ],
      {
        prepare(dir) {
          const links = { out: outside, link: join(outside, "secret.txt"), dangling: join(outside, "new.txt") };
          for (const [name, target] of Object.entries({ ...links, chain: "dangling", "to-git": ".git" })) {
            symlinkSync(target, join(dir, name));
          }
        },
      },
    );
    expect(results).toEqual(
      matching(
        ...Array(paths.length * 5 + 1).fill(/outside the repository/),
        ...Array(gitPaths.length * 5 + 1).fill(/belongs to git/),
        /Deleted/,
      ),
    );
    expect(readdirSync(outside)).toEqual(["secret.txt"]);
    expect(readFileSync(join(outside, "secret.txt"), "utf8")).toBe("hidden");
  });

  it("refuse a FIFO, a loop of links, a binary and a huge file", async () => {
    const { results } = await call(
      [
        ["read", { path: "fifo" }],
        ["write", { path: "fifo", content: "x" }],
        ["read", { path: "loop" }],
        ["read", { path: "image" }],
        ["edit", { path: "huge.log", old: "a", new: "b" }],
      ],
      {
        files: { image: "\0PNG", ".gitignore": "*.log" },
        prepare(dir) {
          execFileSync("mkfifo", [join(dir, "fifo")]);
          symlinkSync("loop", join(dir, "loop"));
          writeFiles(dir, { "huge.log": "" });
          truncateSync(join(dir, "huge.log"), 2 ** 28);
        },
      },
    );
    expect(results).toEqual(matching(/not a regular/, /not a regular/, /symbolic links/, /binary/, /8 MiB/));
  });

  it("make folders, keep a file's mode, and write through a link that stays inside", async () => {
    const { dir } = await call(
      [
        ["write", { path: "new/deep/é x.txt", content: "x" }],
        ["edit", { path: "alias", old: "one", new: "two" }],
        ["write", { path: "a.txt", content: "three" }],
        ["delete", { path: "old.txt" }],
      ],
      {
        files: { "a.txt": "one\r\n", "old.txt": "" },
        prepare(dir) {
          chmodSync(join(dir, "a.txt"), 0o755);
          symlinkSync("a.txt", join(dir, "alias"));
        },
      },
    );
    expect(readFileSync(join(dir, "new/deep/é x.txt"), "utf8")).toBe("x");
    expect(readFileSync(join(dir, "alias"), "utf8")).toBe("three\r\n");
    expect(statSync(join(dir, "a.txt")).mode & 0o777).toBe(0o755);
    expect(existsSync(join(dir, "old.txt"))).toBe(false);
  });
});

describe("search and list", () => {
  it("see new files, and skip ignored and binary ones", async () => {
    const files = { ".gitignore": "*.log", "src/é.js": "a\r\nfind 1\r\n", "kept.log": "find 2", image: "\0find 3" };
    const { results } = await call(
      [
        ["bash", { command: "echo find 4 | tee new.log > ./-new.js" }],
        ["search", { pattern: "find \\d$" }],
        ["search", { pattern: "(?i)FIND", path: "src" }],
        ["search", { pattern: "--version" }],
        ["list", {}],
      ],
      { files },
    );
    expect(results.slice(1)).toEqual([
      "-new.js:1:find 4\nkept.log:1:find 2\nsrc/é.js:2:find 1",
      "src/é.js:2:find 1",
      "No matches.",
      "-new.js\n.gitignore\nimage\nkept.log\nsrc/é.js",
    ]);
  });

  it("cannot be hung by a pattern", async () => {
    const { results } = await call([["search", { pattern: "^(a|aa)+\\1$" }]], {
      files: { "a.txt": `${"a".repeat(200)}!\n`.repeat(1000) },
      config: { limits: { command_seconds: 1 } },
    });
    expect(results).toEqual(matching(/took too long|limit/));
  });

  it("fold a large folder into its subfolders", async () => {
    const files = Object.fromEntries(Array.from({ length: 210 }, (_, n) => [`src/${n % 2}/${n}.js`, ""]));
    const { results } = await call(
      [
        ["list", {}],
        ["list", { path: "src/" }],
      ],
      { files: { ...files, "a.txt": "" } },
    );
    expect(results).toEqual(["a.txt\nsrc/ (210 files)", "src/0/ (105 files)\nsrc/1/ (105 files)"]);
  });
});

describe("long output", () => {
  const numbers = Array.from({ length: 20_000 }, (_, n) => `${n + 1}\n`).join("");

  it("of a file can be read to its end", async () => {
    const script = ({ turn, lastResults }) => {
      const offset = turn === 0 ? "1" : /offset (\d+)\]$/.exec(lastResults[0])?.[1];
      return offset ? tool("read", { path: "n", offset }) : submit();
    };
    const { run, results } = await agentSession({ script, files: { n: numbers } });
    await run();
    const pages = results().slice(0, -1);
    expect(pages).toHaveLength(3);
    expect(pages.join("").replace(/\[lines .*?\]/g, "")).toBe(numbers);
  });

  it("of a command shows its start and end, and recall has the rest", async () => {
    const script = ({ turn, lastResults }) => {
      const [, id, offset] = /recall (\w+) with offset (\d+)/.exec(lastResults[0]) ?? [];
      return turn === 0 ? tool("bash", { command: "seq 20000" }) : id ? tool("recall", { id, offset }) : submit();
    };
    const { run, results } = await agentSession({ script });
    await run();
    const [clipped, ...pages] = results().slice(0, -1);
    expect(clipped).toMatch(/^1\n2\n.*\n20000$/s);
    expect(clipped.length).toBeLessThan(17_000);
    expect([clipped, ...pages].map((text) => text.split("\n[")[0]).join("")).toBe(numbers.trimEnd());
  });
});
