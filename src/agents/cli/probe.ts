import type { Env } from "../../config/env.ts";
import type { Cli } from "../../cost/model.ts";
import { messageOf } from "../../errors.ts";
import { findProgram } from "../../sandbox/paths.ts";
import type { Login } from "./adapter.ts";
import { claudeAccount } from "./claude/account.ts";
import { codexAccount } from "./codex/account.ts";
import { geminiAccount } from "./gemini/account.ts";
import { installCommand, installedVersion, PROGRAMS } from "./programs.ts";

const ACCOUNTS = { codex: codexAccount, claude: claudeAccount, gemini: geminiAccount };

export type CliProbe =
  { installed: false; fix: string } | { installed: true; version: string; login: Login | undefined; fix?: string };

/** How a CLI would pay for a call. It reads the CLI's files, and starts only a codex that keeps its login in a keyring. */
export function cliLogin(cli: Cli, env: Env): Promise<Login | undefined> {
  return findProgram(cli, env) === undefined ? Promise.resolve(undefined) : loginOf(cli, env).catch(() => undefined);
}

export async function probeCli(cli: Cli, env: Env): Promise<CliProbe> {
  const file = findProgram(cli, env);
  const install = `Run \`${installCommand(cli)}\`.`;
  if (file === undefined) return { installed: false, fix: install };
  const version = await installedVersion(cli, env);
  if (version === undefined) return { installed: false, fix: `${file} does not run. ${install}` };

  const { tested, logIn } = PROGRAMS[cli];
  const isOld = version.localeCompare(tested, "en", { numeric: true }) < 0;
  const fixes = isOld ? [`Tightship needs ${cli} ${tested} or later. ${install}`] : [];
  let login: Login | undefined;
  try {
    login = await loginOf(cli, env);
    if (login === undefined) fixes.push(logIn);
  } catch (error) {
    fixes.push(messageOf(error));
  }
  return { installed: true, version, login, ...(fixes.length > 0 && { fix: fixes.join(" ") }) };
}

async function loginOf(cli: Cli, env: Env): Promise<Login | undefined> {
  return (await ACCOUNTS[cli](env)).login;
}
