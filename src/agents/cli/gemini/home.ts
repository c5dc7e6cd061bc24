import { existsSync } from "node:fs";
import { mkdir, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AgentHost } from "../../agent.ts";

const LOGIN_FILES = ["oauth_creds.json", "google_accounts.json", "gemini-credentials.json"];

export function geminiHome(host: AgentHost): string {
  return join(host.scratch, "gemini");
}

/**
 * gemini takes settings only from its home, the repository, or a file that root owns. So it gets a home with our
 * settings and links to the user's login. Returns the files that the links lead to.
 */
export async function furnishHome(o: { home: string; userFolder: string; settings: object }): Promise<string[]> {
  const folder = join(o.home, ".gemini");
  await mkdir(folder, { recursive: true });
  await Promise.all([writeFile(join(folder, "settings.json"), JSON.stringify(o.settings)), removeLogin(o.home)]);
  const names = LOGIN_FILES.filter((name) => existsSync(join(o.userFolder, name)));
  await Promise.all(names.map((name) => symlink(join(o.userFolder, name), join(folder, name))));
  return names.map((name) => join(o.userFolder, name));
}

/** When gemini renews its access token it replaces the link with a copy, which should not outlive the process. */
export async function removeLogin(home: string): Promise<void> {
  await Promise.all(LOGIN_FILES.map((name) => rm(join(home, ".gemini", name), { force: true })));
}
