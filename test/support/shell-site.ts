import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { configSchema } from "../../src/config/schema.ts";
import { ensureWorkspace, resolveWorkspace } from "../../src/config/workspace.ts";
import { listProcesses } from "../../src/sandbox/process-table.ts";
import { openShell } from "../../src/sandbox/shell.ts";

/** Writes a file with its folders, and returns its path. */
export function put(file, text = "", mode = 0o644) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode });
  return file;
}

export function textOf(file) {
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}

/** A scratch home, checkout, workspace and worktree, and a shell over them. All are removed after the test. */
export function shellSite({ settings = {}, env: extraEnv = () => ({}), folder = "it's é" } = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "tightship-shell-")));
  const root = join(base, folder);
  const home = join(root, "home");
  const repository = join(home, "projects", "app");
  mkdirSync(repository, { recursive: true });
  // USER passes the allowlist, so it marks every process that this site starts.
  const env = { PATH: process.env.PATH, HOME: home, USER: base, ...extraEnv({ root, home, repository }) };
  const workspace = resolveWorkspace({ cwd: repository, env });
  ensureWorkspace(workspace);
  const worktree = join(workspace.stateDir, "worktrees", "one");
  const clone = join(workspace.stateDir, "clone");
  for (const dir of [worktree, clone]) mkdirSync(dir, { recursive: true });

  const options = { settings: configSchema.parse({ sandbox: settings }).sandbox, env, workspace, repository };
  const shell = openShell({ ...options, readable: [clone] });
  onTestFinished(async () => {
    await shell.close();
    rmSync(base, { recursive: true, force: true });
  });
  const signal = new AbortController().signal;
  return {
    ...{ root, home, repository, workspace, worktree, clone, env, options, shell },
    run: (command, more = {}) =>
      shell.run({ command, cwd: worktree, access: "write", timeoutMs: 60_000, signal, ...more }),
    async stream(script, more = {}) {
      const lines = [];
      const result = await shell.stream({
        ...{ file: "sh", args: ["-c", script], cwd: worktree, env, input: "", idleMs: 60_000, signal },
        onLine: (line) => lines.push(line),
        confine: { writable: [worktree], readable: [] },
        ...more,
      });
      return { ...result, lines };
    },
    processes: async () => (await listProcesses()).filter((entry) => entry.environment().includes(`USER=${base}`)),
  };
}

/** An HTTP server on loopback that notes the paths asked of it. */
export async function loopbackServer(answer = (_request) => "reached") {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end(answer(request));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}`, requests };
}
