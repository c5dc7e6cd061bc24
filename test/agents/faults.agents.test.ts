import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { until } from "../support/processes.ts";
import { DIALECTS } from "./dialects.ts";
import { processesOf } from "./machine.ts";
import { cliSession } from "./session.ts";

describe.each(Object.entries(DIALECTS))("%s", (cli, { shell, write, submit }) => {
  it("names the cause of a refusal after one request, and bills nothing", async () => {
    const session = await cliSession(cli);
    const faults = [
      [{ status: 401 }, "auth"],
      [{ status: 429, retryAfter: 1 }, "outage"],
      [{ status: 500 }, "outage"],
      [{ status: 429, kind: "quota" }, "quota"],
      [{ status: 400, kind: "context" }, "context"],
      [{ status: 404 }, "rejected"],
    ];
    for (const [fault, cause] of faults) {
      session.answers.push({ fault });
      const failure = await session.fail();
      expect.soft(failure, JSON.stringify(fault)).toMatchObject({ cause });
      // After a 404, claude asks once more without streaming, which nothing turns off.
      const extra = cli === "claude" && fault.status === 404 ? 1 : 0;
      expect(session.server.calls).toHaveLength(session.answers.length + extra);
      expect(processesOf(session.env)).toEqual([]);
    }
    expect(session.ledger().map(({ kind }) => kind)).toEqual(faults.map(() => "rejected"));
  });

  it("keeps the files and the session through a cut and a hung stream, and marks those calls unmeasured", async () => {
    const config = { limits: {} };
    const session = await cliSession(cli, { config });
    session.answers.push(write("b.txt", "two"), { text: "Half a tho", fault: "cut" });
    expect(await session.fail()).toMatchObject({ cause: "outage" });
    expect(processesOf(session.env)).toEqual([]);

    await session.worktree.restore(session.tree);
    config.limits.idle_seconds = 6;
    session.answers.push({ text: "Half a tho", fault: "hang" });
    expect(await session.fail()).toMatchObject({ cause: "outage", message: expect.stringContaining("idle_seconds") });
    expect(processesOf(session.env)).toEqual([]);

    await session.worktree.restore(session.tree);
    session.answers.push(shell("sleep 7; cat b.txt"), submit());
    expect(await session.run()).toMatchObject({ outcome: "advance" });
    const { calls } = session.server;
    expect(calls.at(-1)).toMatchObject({ lastResults: [expect.stringContaining("two")] });
    expect(calls.at(-1).text).toMatch(/Fix it\..*b\.txt.*interrupted/s);
    expect(session.ledger().map(({ kind, usage }) => usage ?? kind)).toEqual([
      calls[0].usage,
      ...["unmeasured", "unmeasured"],
      ...[calls[3].usage, calls[4].usage],
    ]);
  });

  it("ends a running command and its detached child on cancel, and leaves nothing of the CLI's in the files", async () => {
    const answers = [shell("setsid sleep 600 >/dev/null 2>&1 & echo two > b.txt; sleep 600")];
    const session = await cliSession(cli, { answers });
    const cancel = new AbortController();
    const ending = session.fail({}, { signal: cancel.signal });
    await until(() => existsSync(join(session.dir, "b.txt")));
    await until(() => processesOf(session.env).filter((line) => line === "sleep 600").length === 2);
    cancel.abort("cancelled");
    expect(await ending).toBe("cancelled");
    expect(processesOf(session.env)).toEqual([]);
    expect(await session.worktree.clone.listFiles(await session.worktree.snapshot())).toEqual(["a.txt", "b.txt"]);
    expect(session.ledger().map(({ usage }) => usage)).toEqual([session.server.calls[0].usage]);
  });

  it("stops at the first usage report past the cap, and keeps an answer that is already paid for", async () => {
    const session = await cliSession(cli, { answers: [write("b.txt", "two"), shell("sleep 20"), submit()] });
    session.cap.calls = 2;
    expect(await session.fail()).toMatchObject({ cause: "cap" });
    expect(await session.fail()).toMatchObject({ cause: "cap" });
    expect(session.server.calls).toHaveLength(2);
    expect(processesOf(session.env)).toEqual([]);

    session.cap.calls = 3;
    await session.worktree.restore(session.tree);
    expect(await session.run()).toMatchObject({ outcome: "advance" });
    expect(readFileSync(join(session.dir, "b.txt"), "utf8")).toBe("two\n");
    expect(session.billed()).toEqual(session.served());
  });

  it("stops a model that repeats one command", async () => {
    const session = await cliSession(cli, { answers: [shell("cat a.txt")] });
    expect(await session.fail()).toMatchObject({
      cause: "call_limit",
      message: expect.stringContaining("same `bash`"),
    });
    expect(session.server.calls.length).toBeLessThan(10);
  });
});
