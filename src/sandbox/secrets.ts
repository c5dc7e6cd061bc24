import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../config/env.ts";
import { pick, words } from "./environment.ts";
import { expandHome, lineage, realPath } from "./paths.ts";

/**
 * The home folder is hidden whole. These stay hidden even where a part of it is shown, and are what an agent CLI's own
 * sandbox is told to hide.
 */
const CREDENTIALS = [
  ...words(`
    .ssh .gnupg .aws .azure .kube .docker/config.json .netrc .pgpass .my.cnf .vault-token .password-store .terraform.d
    .config/gcloud .config/gh .config/glab-cli .config/git/credentials .git-credentials .local/share/keyrings
    .npmrc .yarnrc .yarnrc.yml .pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml .m2/settings.xml
    .gradle/gradle.properties .codex .claude .claude.json .gemini Library/Keychains
    .bashrc .bash_profile .bash_history .profile .zshrc .zshenv .zprofile .zsh_history .config/fish`).map(
    (name) => `~/${name}`,
  ),
  ...words("/etc/shadow /etc/gshadow /etc/ssh /etc/ssl/private /etc/environment /var/lib/docker /var/lib/kubelet"),
];

const CREDENTIAL_VARIABLES = words(`
  AWS_SHARED_CREDENTIALS_FILE CLAUDE_CONFIG_DIR CODEX_HOME GH_CONFIG_DIR GNUPGHOME GOOGLE_APPLICATION_CREDENTIALS
  KUBECONFIG`);

/** The credential files and folders that exist, and the `.env` files in and above `projects`. */
export function secretPaths(env: Env, projects: readonly string[]): string[] {
  const folders = new Set(projects.flatMap((project) => lineage(realPath(project) ?? project)));
  return [
    ...CREDENTIALS.map((path) => expandHome(path, env)),
    ...Object.values(pick(env, CREDENTIAL_VARIABLES)),
    ...[...folders].flatMap(envFiles),
  ].filter((path) => existsSync(path));
}

export function envFiles(folder: string): string[] {
  try {
    const names = readdirSync(folder).filter((name) => /^\.env(rc$|$|\.)/.test(name));
    return names.map((name) => join(folder, name));
  } catch {
    // A folder that cannot be listed may still be entered.
    return [join(folder, ".env")].filter((file) => existsSync(file));
  }
}
