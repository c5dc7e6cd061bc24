import type { Env } from "../config/env.ts";
import { messageOf } from "../errors.ts";
import { BASE_ARGS } from "./bubblewrap.ts";
import { findProgram } from "./paths.ts";
import { runProgram } from "./spawn.ts";

const WAY_OUT = "To run commands unconfined instead, pass --no-sandbox.";

const PACKAGES = { bwrap: "bubblewrap", socat: "socat" };

const INSTALLERS = {
  "apt-get": "sudo apt-get install",
  dnf: "sudo dnf install",
  pacman: "sudo pacman -S",
  zypper: "sudo zypper install",
  apk: "sudo apk add",
  "nix-env": "nix-env -f '<nixpkgs>' -iA",
};

const NAMESPACE_FIX =
  "It needs unprivileged user namespaces. On Ubuntu 24.04 and later, run " +
  "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; elsewhere, `sudo sysctl user.max_user_namespaces=15000`. " +
  "A Docker container needs `--security-opt seccomp=unconfined --security-opt apparmor=unconfined " +
  "--security-opt systempaths=unconfined`.";

/** Why commands cannot be confined on this machine, and the fix. Starts a real sandbox to find out. */
export async function sandboxProblem(env: Env): Promise<string | undefined> {
  const problem = await findProblem(env);
  return problem && `${problem} ${WAY_OUT}`;
}

async function findProblem(env: Env): Promise<string | undefined> {
  if (process.platform === "darwin") {
    const refusal = await attempt("/usr/bin/sandbox-exec", ["-p", "(version 1)(allow default)"]);
    return refusal && `The sandbox cannot start (${refusal}). It cannot run inside another macOS sandbox.`;
  }
  if (process.platform !== "linux") return "The sandbox needs Linux or macOS. On Windows, use WSL 2.";

  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (findProgram(program, env) ? [] : name));
  const bwrap = findProgram("bwrap", env);
  if (bwrap === undefined || missing.length > 0) {
    const [, install] = Object.entries(INSTALLERS).find(([program]) => findProgram(program, env)) ?? [];
    return `The sandbox needs ${missing.join(" and ")}. Run \`${install ?? INSTALLERS["apt-get"]} ${missing.join(" ")}\`.`;
  }
  const refusal = await attempt(bwrap, [...BASE_ARGS, "--unshare-net"]);
  return refusal && `The sandbox cannot start (${refusal}). ${NAMESPACE_FIX}`;
}

async function attempt(file: string, args: readonly string[]): Promise<string | undefined> {
  try {
    const probe = [...args, "/bin/sh", "-c", "echo confined"];
    const { stdout, stderr } = await runProgram({ file, args: probe, cwd: "/", env: {}, timeoutMs: 10_000 });
    return stdout === "confined\n" ? undefined : stderr.trim() || `${file} gave no answer`;
  } catch (error) {
    return messageOf(error);
  }
}
