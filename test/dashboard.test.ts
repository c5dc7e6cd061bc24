import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { submit } from "../src/scripted/by-step.ts";
import { MODEL } from "./support/cli.ts";
import { held, startDashboard } from "./support/dashboard.ts";
import { smallProject, write } from "./support/small-project.ts";

const SOON = { timeout: 60_000 };

async function takenPort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { port: server.address().port, free: () => once(server.close(), "close") };
}

test("every data route needs the token, and only the page's own site and orders are accepted", async () => {
  const project = await smallProject();
  const { origin, call, give, token, command } = await startDashboard(project);
  const { id, cost_usd } = (await project.do("Greet the world")).json;

  for (const path of ["live", "overview", "board", "spend", "work", `work/${id}`, `work/${id}/diff`, "../metrics"]) {
    expect((await fetch(`${origin}/api/${path}`)).status).toBe(401);
    expect((await fetch(`${origin}/api/${path}?token=${token}`)).status).toBe(401);
    expect((await call(`/api/${path}`, { headers: { origin: "https://example.com" } })).status).toBe(403);
    const response = await call(`/api/${path}`);
    await response.body.cancel();
    expect(response.status).toBe(200);
  }
  const [rebound] = await once(get(origin, { headers: { host: "example.com" } }), "response");
  expect(rebound.resume().statusCode).toBe(403);
  const { headers } = await fetch(origin);
  expect(headers.get("content-security-policy")).toContain("default-src 'none'");
  expect(headers.get("referrer-policy")).toBe("no-referrer");

  for (const order of [{ type: "do", task: "More" }, { type: "resume", id, options: { sandbox: false } }, "{"])
    expect((await give(order)).status).toBe(400);
  expect((await give({ type: "resume", id, answer: "x".repeat(2 << 20) })).status).toBe(413);
  expect(await (await give({ type: "cancel", id })).json()).toEqual({ error: `${id} is already completed.` });
  const inChunks = (order) =>
    call("/api/command", { method: "POST", duplex: "half", body: new Blob([JSON.stringify(order)]).stream() });
  expect(await (await inChunks({ type: "cancel", id })).json()).toEqual({ error: `${id} is already completed.` });
  expect((await inChunks({ type: "resume", id, answer: "x".repeat(2 << 20) })).status).toBe(413);
  expect((await call("/api/spend?days=0")).status).toBe(400);
  const { total, by_day, by_role } = await (await call("/api/spend")).json();
  expect(total.spend.usd).toBeCloseTo(project.server.bill(), 9);
  expect(by_day.at(-1).spend.usd).toBeCloseTo(cost_usd, 9);
  expect(by_role.map(({ name }) => name).sort()).toEqual(["architect", "developer", "planner", "qa"]);

  command.child.kill("SIGINT");
  expect((await command.done).code).toBe(0);
});

test("work that the page has started is taken over by a daemon, and the page follows it there", async () => {
  const developer = held([write("greeting.txt", "hello world\n"), submit()], 1);
  const project = await smallProject({ developer_build: developer });
  const { id } = (await project.run("sprint", "start", "--milestone", "Greet", "--model", MODEL, "--json")).json;
  const { give, get } = await startDashboard(project);
  expect((await give({ type: "sprint_confirm", id })).status).toBe(200);
  await expect.poll(() => project.server.calls.at(-1).turn, SOON).toBe(1);

  onTestFinished(() => project.run("stop"));
  expect((await project.run("start")).stderr).toBe("");
  await expect.poll(async () => (await get(`work/${id}`)).status, SOON).toBe("running");
  developer.release();
  await expect.poll(async () => (await get(`work/${id}`)).status, SOON).toBe("completed");
});

test("a port in use is named, and a daemon with a fixed port serves metrics to a scraper's own token", async () => {
  const { port, free } = await takenPort();
  const project = await smallProject({}, { config: { dashboard: { port } } });
  expect(await project.run("dashboard")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`Port ${port} is in use`),
  });
  await free();

  onTestFinished(() => project.run("stop"));
  await project.run("start");
  await project.do("Greet the world");
  const machine = join(project.root, ".teams_runtime");
  const headers = { authorization: `Bearer ${readFileSync(join(machine, "metrics-token"), "utf8")}` };
  const text = await (await fetch(`http://127.0.0.1:${port}/metrics`, { headers })).text();
  const spent = [...text.matchAll(/^tightship_spend_usd_total\{role="\w+",model="anthropic\S+ (.*)$/gm)];
  expect(spent.reduce((sum, [, usd]) => sum + Number(usd), 0)).toBeCloseTo(project.server.bill(), 9);
  expect(text).toContain("tightship_daemon_up 1");
  expect(text).toContain('tightship_work{status="completed"} 1');
  expect((await fetch(`http://127.0.0.1:${port}/api/overview`, { headers })).status).toBe(401);

  const { url } = (await project.run("dashboard", "--json")).json;
  expect(url).toContain(`:${port}/#token=`);
  for (const log of ["daemon.log", "start.log"])
    expect(readFileSync(join(machine, "logs", log), "utf8")).not.toContain(url.split("=")[1]);
});

test("watch --json streams a command's events, and does not keep that command from ending", async () => {
  const developer = held([write("greeting.txt", "hello world\n"), submit()]);
  const project = await smallProject({ developer_build: developer });
  expect(await project.run("watch")).toMatchObject({ code: 2, stderr: expect.stringContaining("tightship start") });
  const request = project.do("Greet the world");
  await expect.poll(() => project.steps(), SOON).toContain("developer_build");
  const watch = project.start("watch", "--json");
  await expect.poll(() => watch.output.stderr, SOON).toContain("Watching");
  developer.release();

  const { id } = (await request).json;
  const { code, stdout } = await watch.done;
  const events = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(code).toBe(0);
  expect(events).toContainEqual(
    expect.objectContaining({ work: id, activity: { type: "tool", tool: "write", target: "greeting.txt" } }),
  );
  expect(events.at(-1)).toMatchObject({ type: "settled", work: id });
});
