import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Env } from "../config/env.ts";
import { withoutLogins, words } from "./environment.ts";
import { expandHome, findProgram, realPath } from "./paths.ts";

interface Tool {
  /** The user's files, which may hold tokens. Later ones win. */
  sources(env: Env): (string | undefined)[];
  /** The keys that carry over. */
  keys: string;
  /** Where the copy goes in the state directory, which lies above every worktree. */
  copy: string;
  /** Names the copy, for a tool that does not look in the folders above. */
  variable?: string;
  /** The folder that the variable names, where it does not name the copy itself. */
  folder?: string;
  /** Whether the tool refuses a key that stands twice, so that only the last file can be taken. */
  single?: true;
}

const config = (env: Env, name: string) => join(env.XDG_CONFIG_HOME || "~/.config", name);
const library = (name: string) => join("~/Library/Application Support", name);

const TOOLS: Tool[] = [
  {
    sources: (env) => [globalNpmrc(env), env.NPM_CONFIG_USERCONFIG ?? env.npm_config_userconfig ?? "~/.npmrc"],
    keys: `registry cafile ca strict-ssl nodedir audit fund update-notifier ignore-scripts legacy-peer-deps save-exact
      min-release-age omit-lockfile-registry-resolved replace-registry-host`,
    copy: "settings/npmrc",
    variable: "npm_config_userconfig",
  },
  { sources: () => ["~/.yarnrc"], keys: "registry cafile strict-ssl", copy: ".yarnrc" },
  { sources: () => ["~/.yarnrc.yml"], keys: "npmRegistryServer httpsCaFilePath", copy: ".yarnrc.yml", single: true },
  {
    sources: (env) => [
      "/etc/xdg/pip/pip.conf",
      "/etc/pip.conf",
      "~/.pip/pip.conf",
      library("pip/pip.conf"),
      config(env, "pip/pip.conf"),
      env.PIP_CONFIG_FILE,
    ],
    keys: "index-url extra-index-url find-links trusted-host cert",
    copy: "settings/pip.conf",
    variable: "PIP_CONFIG_FILE",
    single: true,
  },
  {
    sources: (env) => ["/etc/uv/uv.toml", config(env, "uv/uv.toml")],
    keys: "index-url extra-index-url url name default explicit native-tls",
    // As the system's file. uv stops looking upwards at a project's own settings, and UV_CONFIG_FILE would replace them.
    copy: "settings/uv/uv.toml",
    variable: "XDG_CONFIG_DIRS",
    folder: "settings",
    single: true,
  },
  {
    sources: (env) => ["config", "config.toml"].map((name) => join(env.CARGO_HOME || "~/.cargo", name)),
    keys: "replace-with registry index protocol cainfo",
    copy: ".cargo/config.toml",
    single: true,
  },
  {
    sources: (env) => [library("go/env"), env.GOENV ?? config(env, "go/env")],
    keys: "GOPROXY GOSUMDB GONOSUMDB GOPRIVATE GOFLAGS GOTOOLCHAIN",
    copy: "settings/go.env",
    variable: "GOENV",
  },
  {
    sources: (env) => [config(env, "git/config"), "~/.gitconfig"],
    keys: "name email defaultBranch",
    copy: "settings/gitconfig",
    variable: "GIT_CONFIG_GLOBAL",
  },
];

const SECRET = /:\/\/[^/\s]*@|auth|token|password|secret|key/i;

interface ToolSettings {
  env: Record<string, string>;
  /** The user's files that must be hidden even outside the home folder. */
  withSecrets: string[];
  copies: string[];
  /** All that was carried over. It names the registries and their certificate files. */
  text: string;
}

/** Copies the user's package settings without their tokens. A file that `shared` lists is copied whole. */
export function copyToolSettings(options: { env: Env; stateDir: string; shared: readonly string[] }): ToolSettings {
  const { env, stateDir, shared } = options;
  const result: ToolSettings = { env: {}, withSecrets: [], copies: [], text: "" };
  for (const tool of TOOLS) {
    const found = tool.sources(env).flatMap((source) => (source ? read(expandHome(source, env)) : []));
    const taken = tool.single ? found.slice(-1) : found;
    const text = taken.map(({ file, text }) => (shared.includes(file) ? text : keepKeys(text, tool.keys))).join("\n");
    result.withSecrets.push(...found.filter(({ text }) => SECRET.test(text)).map(({ file }) => file));
    result.text += `${found.map(({ text }) => keepKeys(text, tool.keys)).join("\n")}\n`;
    const copy = join(stateDir, tool.copy);
    writeIfChanged(copy, `${text}\n`);
    if (!text && !tool.variable) continue;
    if (tool.variable) result.env[tool.variable] = join(stateDir, tool.folder ?? tool.copy);
    result.copies.push(copy);
  }
  return result;
}

/** Keeps the listed keys of an INI, TOML or flat YAML file, with their sections and continuation lines. */
function keepKeys(text: string, keys: string): string {
  const wanted = new Set(words(keys).map(normalize));
  const kept: string[] = [];
  let section: string[] = [];
  let keeping = false;
  for (const line of text.split(/\r?\n/)) {
    const key = /^\s*"?(?:@[\w.-]+:)?([^\s="]+?)"?(?:\[\])?(?:\s*=|:\s|:$|\s+")/.exec(line)?.[1];
    if (/^\s*([#;]|$)/.test(line)) continue;
    if (/^\s*\[.*\]/.test(line)) {
      section = [line];
      keeping = false;
    } else if (!/^\s*("?\w+:\/\/|\])/.test(line)) {
      keeping = key !== undefined && wanted.has(normalize(key)) && !/[{]|^\s+\w+:\s/.test(line);
    }
    if (keeping) kept.push(...section.splice(0), line);
  }
  return withoutLogins(kept.join("\n"));
}

function normalize(key: string): string {
  return key.toLowerCase().replaceAll("_", "-");
}

function globalNpmrc(env: Env): string | undefined {
  const node = realPath(findProgram("node", env) ?? process.execPath);
  return node && resolve(node, "../../etc/npmrc");
}

function read(file: string): { file: string; text: string }[] {
  try {
    return [{ file, text: new TextDecoder().decode(readFileSync(file)) }];
  } catch {
    return [];
  }
}

/** Another process may have the file mounted, and would lose it if it were replaced. */
function writeIfChanged(file: string, text: string): void {
  if (read(file)[0]?.text === text) return;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.${process.pid}`, text, { mode: 0o600 });
  renameSync(`${file}.${process.pid}`, file);
}
