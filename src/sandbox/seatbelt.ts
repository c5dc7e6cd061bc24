import { randomBytes } from "node:crypto";
import { mkdtempSync, rm } from "node:fs";
import type { AddressInfo } from "node:net";
import type { Confine } from "./confinement.ts";
import { type Access, isShown } from "./file-view.ts";
import { listen } from "./listen.ts";
import { isWithin } from "./paths.ts";
import { createProxy, OFFLINE_ENV, proxyEnv } from "./proxy.ts";
import { shellWord } from "./shell-word.ts";

const DEVICES = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd", "/dev/tty", "/dev/dtracehelper"];

/** macOS has no namespaces, so paths keep their places, and the private temp folder is a real one. */
export const seatbelt: Confine = async ({ view, network, env, onBlocked, defer }) => {
  const { wrapCommandWithSandboxMacOS } = await import(
    "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js"
  );
  const temp = mkdtempSync("/tmp/tightship-");
  defer(() => rm(temp, { recursive: true, force: true }, () => {}));

  let clientEnv = network === "open" ? {} : OFFLINE_ENV;
  if (network !== "open" && network.hosts.length > 0) {
    // Every sandbox shares the host's loopback, and so could reach another command's proxy.
    const password = randomBytes(16).toString("hex");
    const proxy = await createProxy({ hosts: network.hosts, env, password, onBlocked });
    defer(await listen(proxy, { host: "127.0.0.1", port: 0 }));
    clientEnv = proxyEnv((proxy.address() as AddressInfo).port, password);
  }

  const paths = (test: (access: Access) => boolean) =>
    view.mounts.filter(({ access }) => test(access)).map(({ path }) => path);
  const writable = [temp, ...paths((access) => access === "write")];
  const wrapped = wrapCommandWithSandboxMacOS({
    command: 'exec "$@"',
    binShell: "/bin/sh",
    needsNetworkRestriction: network !== "open",
    allowLocalBinding: true,
    allowUnixSockets: writable,
    allowPty: true,
    // Go checks certificates through the system's trust service.
    enableWeakerNetworkIsolation: clientEnv !== OFFLINE_ENV,
    // The other lists would read a `*`, `?` or `[` in a folder's name as a pattern.
    readConfig: {
      denyOnly: [],
      literalDenyOnly: paths((access) => !isShown(access)),
      literalAllowWithinDeny: [temp, ...paths(isShown)],
    },
    writeConfig: {
      allowOnly: [],
      denyWithinAllow: [],
      literalAllowOnly: [...DEVICES, ...writable],
      literalDenyWithinAllow: paths((access) => access !== "write").filter((path) =>
        writable.some((folder) => isWithin(path, folder)),
      ),
    },
  });
  const java = clientEnv.JAVA_TOOL_OPTIONS;
  return {
    prefix: ["/bin/sh", "-c", `exec ${wrapped} sh "$@"`, "sh"],
    // The wrapper overwrites both, and its TMPDIR is a folder that this profile does not open.
    prelude: `export TMPDIR=${shellWord(temp)}${java ? ` JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS "${shellWord(java)}` : ""}`,
    env: clientEnv,
    isolated: false,
  };
};
