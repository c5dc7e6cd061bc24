import { spawn } from "node:child_process";
import { once } from "node:events";

const listMarked =
  process.platform === "linux"
    ? `grep -lsF "$marker" /proc/[0-9]*/environ | cut -d/ -f3`
    : `ps -axEww -o pid=,command= | while read -r pid rest; do case $rest in *"$marker"*) echo "$pid";; esac; done`;

// The last `read` returns only when the runtime's end of the pipe closes.
const script = `
marked() { ${listMarked}; }
read -r marker || exit
read -r leader
read -r _
for round in 1 2 3 4 5 6 7 8; do
  pids=$(marked)
  for pid in $leader $pids; do kill -s KILL -- "-$pid"; kill -s KILL "$pid"; done
  [ -n "$pids" ] || exit
  leader=
done`;

interface Guardian extends AsyncDisposable {
  watch(leader: number): void;
}

/** A small process that kills a tree when the runtime dies, even of SIGKILL. For trees outside a pid namespace. */
export async function startGuardian(marker: string, path: string | undefined): Promise<Guardian> {
  const child = spawn("/bin/sh", ["-c", script], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${path ?? ""}` },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const exited = new Promise((resolve) => child.once("exit", resolve));
  await once(child, "spawn");
  child.stdin.on("error", () => {}).write(`${marker}\n`);
  return {
    watch: (leader) => void child.stdin.write(`${leader}\n`),
    async [Symbol.asyncDispose]() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}
