import { vi } from "vitest";

/** Runs `tightship dashboard` in the project, and returns its link and a way to call its routes with the token. */
export async function startDashboard(project, ...flags) {
  const command = project.start("dashboard", "--json", ...flags);
  const { url } = await vi.waitFor(() => JSON.parse(command.output.stdout), { timeout: 60_000 });
  const [origin, token] = url.split("/#token=");
  const call = (path, { headers, ...init } = {}) =>
    fetch(origin + path, { ...init, headers: { authorization: `Bearer ${token}`, ...headers } });
  return {
    ...{ command, url, origin, token, call },
    get: async (path) => (await call(`/api/${path}`)).json(),
    give: (order) => call("/api/command", { method: "POST", body: JSON.stringify(order) }),
  };
}

/** A script for one step that holds its answer at `turn` until `release` is called. */
export function held(turns, turn = 0) {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const script = async (call) => {
    if (call.turn === turn) await released;
    return turns[call.turn] ?? turns.at(-1);
  };
  return Object.assign(script, { release });
}
