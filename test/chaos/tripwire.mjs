import { subscribe } from "node:diagnostics_channel";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { DatabaseSync } from "node:sqlite";

/*
 * Loaded into the CLI with `--import`. Every effect that the runtime has on the world burns a little of a fuse, and
 * when that is gone the process gets SIGKILL. Kills therefore spread over a run in the same way on any machine.
 * With an `aim` in place of a fuse, the kill follows the first effect whose description holds that text.
 */

const { fuse, delayMs, boost, aim, log } = JSON.parse(process.env.CHAOS_TRIPWIRE);
delete process.env.CHAOS_TRIPWIRE;
delete process.env.NODE_OPTIONS;

/** The moments that matter most: making a repository, a commit, a delivery, a model call or a visible message. */
const RARE =
  /git (init --quiet|commit|merge|unpack-objects|update-ref)|git fetch .*refs\/heads|(POST|PATCH) .*\/(comments|messages)|DELETE FROM journal/;

const { openSync, writeSync } = fs;
const logFile = openSync(log, "a");
const note = (entry) => writeSync(logFile, `${JSON.stringify(entry)}\n`);
let burnt = 0;
let lit = false;

function effect(what) {
  burnt += RARE.test(what) ? boost : 1;
  if (lit || !(aim ? what.includes(aim) : burnt >= (fuse ?? Infinity))) return;
  lit = true;
  note({ at: what.replace(/\s+/g, " ").slice(0, 200) });
  const kill = () => process.kill(process.pid, "SIGKILL");
  if (delayMs > 0) setTimeout(kill, delayMs);
  else kill();
}

function after(owner, name, describe) {
  const original = owner[name];
  owner[name] = function (...args) {
    const result = original.apply(this, args);
    const burn = () => effect(describe.call(this, args));
    if (result instanceof Promise) return result.finally(burn);
    burn();
    return result;
  };
}

for (const name of ["mkdir", "mkdtemp", "writeFile", "appendFile", "rename", "rm"]) {
  after(fs, `${name}Sync`, ([path]) => `file ${name} ${path}`);
  after(fs.promises, name, ([path]) => `file ${name} ${path}`);
}
syncBuiltinESMExports();

after(Object.getPrototypeOf(new DatabaseSync(":memory:").prepare("SELECT 1")), "run", function () {
  return `sql ${this.sourceSQL}`;
});

subscribe("child_process", ({ process: child }) => {
  for (const event of ["spawn", "exit"]) child.once(event, () => effect(`${event} ${child.spawnargs.join(" ")}`));
});
subscribe("http.client.request.start", ({ request }) => {
  for (const event of ["finish", "response"])
    request.once(event, () => effect(`http ${event} ${request.method} ${request.path}`));
  // A starved machine can look like a silent provider, and the call that follows is then a retry and no repeat.
  request.once("timeout", () =>
    note({ idled: `${request.getHeader("x-tightship-work")} ${request.getHeader("x-tightship-step")}` }),
  );
});
for (const event of ["bodySent", "headers"])
  subscribe(`undici:request:${event}`, ({ request }) => effect(`http ${event} ${request.method} ${request.path}`));

process.on("exit", () => note({ burnt }));
