import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { agentSession, MODELS } from "../../../test/support/agent-host.ts";
import { maskingPays } from "../../context/compaction.ts";
import { inputTokens } from "../../cost/usage.ts";
import { submit, tool } from "../../scripted/by-step.ts";
import { createApiAgent } from "./api-agent.ts";

const LONG = "Keep the style of the code. ".repeat(900);
const MINUTE = 60_000;
const agent = (clock) => createApiAgent({ now: () => clock.now, shouldMask: maskingPays });
const append = (text) => ({ name: "bash", input: { command: `echo ${text} >> a.txt; seq 200` } });

describe("an interrupted step", () => {
  it.each(MODELS)("repeats no call and no finished tool, and sends the same bytes, on %s", async (model) => {
    const turns = [
      { reasoning: "First.", tools: [append("two"), append("three")] },
      { tools: [append("four")] },
      { tools: [append("five")] },
      submit(),
    ];
    const { run, server, entries, worktree, tree, dir } = await agentSession({
      model,
      effort: "low",
      script: ({ turn }) => turns[turn],
      config: { compaction: { keep_calls: 1 } },
      agent: () => createApiAgent({ now: Date.now, shouldMask: () => true }),
    });
    await run();
    const whole = [...entries];
    const bodies = server.calls.map(({ body }) => body);
    expect(whole.some(({ api }) => api === "mask")).toBe(true);

    for (let kept = 0; kept <= whole.length; kept++) {
      entries.splice(0, entries.length, ...whole.slice(0, kept));
      await worktree.restore(tree);
      const before = server.calls.length;
      const paid = entries.filter(({ api }) => api === "response").length;
      expect(await run()).toMatchObject({ outcome: "advance" });
      expect(readFileSync(join(dir, "a.txt"), "utf8")).toBe("one\ntwo\nthree\nfour\nfive\n");
      expect(server.calls.length - before).toBe(turns.length - paid);
      expect(server.calls[before]?.body).toEqual(bodies[paid]);
    }
  });

  it("keeps its changes when another model takes it over", async () => {
    const script = [{ tools: [append("two")] }, { fault: { status: 401 } }, { fault: { status: 500 } }, submit()];
    const { run, server, worktree, tree, dir } = await agentSession({ script });
    await expect(run()).rejects.toThrow();
    await worktree.restore(tree);
    await expect(run({ model: MODELS[1] })).rejects.toThrow();
    await worktree.restore(tree);
    await run({ model: MODELS[1] });
    expect(readFileSync(join(dir, "a.txt"), "utf8")).toBe("one\ntwo\n");
    expect(server.calls.at(-1)).toMatchObject({ turn: 0, text: expect.stringContaining("earlier attempt") });
  });
});

describe("a revision", () => {
  const script = ({ turn }) => (turn === 0 ? { reasoning: "Look.", ...tool("read", { path: "a.txt" }) } : submit());
  const build = { prompt: { shared: LONG } };
  const revision = (prompt = {}) => ({
    job: "J2",
    prompt: { shared: LONG, own: "The whole brief.", followUp: "The gate is red.", ...prompt },
  });

  it.each(MODELS)("continues the conversation from the cache on %s", async (model) => {
    const { run, server } = await agentSession({ model, effort: "low", script });
    await run(build);
    await run(revision());
    const [, last, first] = server.calls;
    expect(first.text).toContain("The gate is red.");
    expect(first.text).not.toContain("The whole brief.");
    expect(inputTokens(last.usage) - first.usage.cacheRead).toBeLessThan(128);
    expect(server.calls).toHaveLength(4);
  });

  it.each([
    ["past session_tokens", { config: { limits: { session_tokens: 1000 } } }, revision()],
    ["in another scope", {}, revision({ scope: "S2" })],
    ["on another model", {}, { ...revision(), model: MODELS[1] }],
    ["after another backend", { between: ({ entries }) => entries.push({ type: "session", id: "x" }) }, revision()],
    ["once the cache has expired", { between: ({ clock }) => (clock.now += 6 * MINUTE) }, revision()],
  ])("starts afresh %s", async (_, { between, ...options }, task) => {
    const session = await agentSession({ script, agent, ...options });
    await session.run(build);
    between?.(session);
    await session.run(task);
    expect(session.server.calls[2].text).toContain("The whole brief.");
    expect(session.server.calls[2].text).not.toMatch(/The gate is red|Fix it/);
  });

  it("continues after the cache has expired if that is the shorter prompt", async () => {
    const { run, server, clock } = await agentSession({ script, agent });
    await run(build);
    clock.now += 6 * MINUTE;
    await run(revision({ own: LONG }));
    expect(server.calls[2].text).toContain("The gate is red.");
  });
});
