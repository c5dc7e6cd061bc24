import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { loopbackServer, put, shellSite, textOf } from "../../test/support/shell-site.ts";

const SECRET = "dummy-secret";
const quoted = (paths) => paths.map((path) => `"${path}"`).join(" ");

function plantSecrets({ home, repository, workspace, root }) {
  const inHome = [".ssh/id_ed25519", ".aws/credentials", ".config/gh/hosts.yml", ".git-credentials", ".bashrc"];
  return [
    ...[...inHome, ".codex/auth.json", ".cargo/credentials.toml", "notes.txt"].map((name) => join(home, name)),
    ...[repository, dirname(repository), workspace.root, root].map((folder) => join(folder, ".env")),
    join(workspace.machineDir, "tightship.db"),
    ...["worktrees/two/file", "scratch/one/file", "../other/clone/file"].map((name) => join(workspace.stateDir, name)),
  ].map((file) => put(file, SECRET));
}

describe.each([
  ["a command", async (site, script) => (await site.run(script)).output],
  ["a confined CLI", async (site, script) => `${(await site.stream(`exec 2>&1; ${script}`)).lines.join("\n")}\n`],
])("%s", (_, output) => {
  test("reads its worktree and the clone, and no secret, even through a symlink", async () => {
    const site = shellSite();
    const secrets = plantSecrets(site);
    symlinkSync(secrets[0], join(site.worktree, "link"));
    const shown = [put(join(site.worktree, "a"), "mine\n"), put(join(site.clone, "b"), "clone\n")];
    expect(await output(site, `cat ${quoted([...shown, ...secrets])} link ../two/file 2>/dev/null`)).toBe(
      "mine\nclone\n",
    );
  });

  test("writes nothing outside its worktree", async () => {
    const site = shellSite();
    const outside = [
      site.home,
      site.repository,
      site.clone,
      site.root,
      dirname(site.worktree),
      site.workspace.stateDir,
    ];
    await output(site, `for folder in . ${quoted(outside)}; do touch "$folder/new"; done`);
    expect(textOf(join(site.worktree, "new"))).toBe("");
    expect(outside.filter((folder) => readdirSync(folder).includes("new"))).toEqual([]);
    expect(await output(site, "test -w /etc || test -w /proc/sys/kernel/core_pattern || test -w .. || echo no")).toBe(
      "no\n",
    );
  });

  test("sees no process but its own", async () => {
    expect(await output(shellSite(), `grep -la vitest /proc/[0-9]*/cmdline | grep -c /${process.pid}/`)).toBe("0\n");
  });

  test("reaches no Unix socket of the host, even in a folder that it can read", async () => {
    const site = shellSite({ settings: { read: ["../../../shown"] }, folder: "s" });
    const sockets = [
      join(site.root, "hidden.sock"),
      join(dirname(put(join(site.root, "shown/file"), "shown\n")), "s.sock"),
    ];
    for (const path of sockets) {
      const server = createServer((socket) => socket.end("reached\n")).listen(path);
      onTestFinished(() => void server.close());
      await once(server, "listening");
    }
    const script = `cat "${site.root}/shown/file"; for s in ${quoted(sockets)}; do socat -u UNIX:$s - 2>/dev/null; done`;
    expect(await output(site, script)).toBe("shown\n");
  });
});

test("read access leaves the worktree unchanged", async () => {
  const site = shellSite();
  const result = await site.run("touch new", { access: "read" });
  expect(result).toMatchObject({ exitCode: 1, output: expect.stringContaining("Read-only") });
});

test("concurrent commands have their own temp folders, and leave no placeholder files", async () => {
  const site = shellSite();
  const results = await Promise.all(
    ["a", "b", "c"].map((name) => site.run(`echo ${name} >> $TMPDIR/shared; sleep 0.1; cat $TMPDIR/shared; ls -A`)),
  );
  expect(results.map(({ output }) => output)).toEqual(["a\n", "b\n", "c\n"]);
  expect(readdirSync(site.worktree)).toEqual([]);
});

test("git reads history in a worktree, whose link to the clone cannot be changed", async () => {
  const site = shellSite();
  put(join(site.home, ".gitconfig"), `[user]\n\tname = A\n\temail = a@example.com\n[github]\n\ttoken = ${SECRET}\n`);
  put(join(site.clone, "file"), "old\n");
  for (const args of [["init"], ["add", "."], ["commit", "-m", "First"], ["worktree", "add", site.worktree]]) {
    execFileSync("git", args, { cwd: site.clone, env: site.env, stdio: "ignore" });
  }
  const { output } = await site.run("echo new > file; git status --short; git log --format=%s; git diff | tail -1");
  expect(output).toBe(" M file\nFirst\n+new\n");
  expect((await site.run("git config --global --list")).output).toBe("user.name=A\nuser.email=a@example.com\n");
  const link = textOf(join(site.worktree, ".git"));
  await site.run("echo 'gitdir: elsewhere' > .git; rm -f .git; mv .git moved");
  expect(textOf(join(site.worktree, ".git"))).toBe(link);
});

test("toolchains in the home folder run, through symlinks too, without showing what lies beside them", async () => {
  const folders = ["current/bin", ".local/bin", "tool/bin", "", "projects/app", "projects/app/bin"];
  const site = shellSite({
    env: ({ home }) => ({ PATH: [...folders.map((name) => join(home, name)), process.env.PATH].join(":") }),
  });
  const { home } = site;
  const secrets = [
    ...plantSecrets(site),
    put(join(home, "tool/token"), SECRET),
    put(join(site.repository, "lib/x"), SECRET),
  ];
  put(join(home, "tool/bin/other"));
  for (const name of ["one", "two"]) {
    put(join(home, name, "bin", name), '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/text"', 0o755);
    put(join(home, name, "lib/text"), `${name}\n`);
  }
  symlinkSync("one", join(home, "current"));
  mkdirSync(join(home, ".local/bin"));
  symlinkSync(join(home, "two/bin/two"), join(home, ".local/bin/two"));
  expect((await site.run(`one; two; cat ${quoted(secrets)} 2>/dev/null`)).output).toBe("one\ntwo\n");
});

test("sandbox.read shows a folder, but not the credentials and .env files in it", async () => {
  const site = shellSite({ settings: { read: ["~", "."] } });
  const secrets = plantSecrets(site).filter((file) => !file.endsWith("notes.txt"));
  const shown = [put(join(site.home, "data"), "home\n"), put(join(site.repository, "data"), "checkout\n")];
  expect((await site.run(`cat ${quoted([...shown, ...secrets])} 2>/dev/null`)).output).toBe("home\ncheckout\n");
});

test("caches last from one command to the next, apart from the user's own", async () => {
  const site = shellSite();
  const own = put(join(site.home, ".npm/entry"), "the user's");
  await site.run(`for dir in ~/.npm "$(npm config get cache)"; do mkdir -p "$dir"; echo new > "$dir/entry"; done`);
  expect((await site.run('cat "$npm_config_cache/entry" ~/.npm/entry 2>/dev/null')).output).toBe("new\n");
  expect(textOf(own)).toBe("the user's");
});

test("a confined CLI keeps its network and its own folders", async () => {
  const site = shellSite();
  const api = await loopbackServer();
  const login = dirname(put(join(site.home, ".codex/auth.json"), "login\n"));
  const cli = put(
    join(site.home, "clis/node_modules/cli/main.js"),
    "#!/usr/bin/env node\nrequire('dependency')",
    0o755,
  );
  put(
    join(site.home, "clis/node_modules/dependency.js"),
    `const fs = require("fs");
     fs.copyFileSync(process.env.HOME + "/.codex/auth.json", process.env.HOME + "/.codex/copy");
     fetch("${api.url}").then((response) => response.text()).then(console.log);
     fs.writeFile("new", "", (error) => console.log(error.code));`,
  );
  const result = await site.stream("", { file: cli, args: [], confine: { writable: [login], readable: [] } });
  expect(result.lines.sort()).toEqual(["EROFS", "reached"]);
  expect(textOf(join(login, "copy"))).toBe("login\n");
});
