import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { agentSession, MODELS } from "../../../test/support/agent-host.ts";
import { inputTokens } from "../../cost/usage.ts";
import { submit, tool } from "../../scripted/by-step.ts";
import { readingSchema } from "../../workflow/parser.ts";
import * as resultSchemas from "../../workflow/results.ts";
import { arbiterSchema, lensSchema } from "../../workflow/review-schemas.ts";
import { SHOWN_SCHEMAS } from "../../workflow/squad/results.ts";

const DONE = { summary: "Done.", outcome: "advance" };
const failsWith = (cause, text = "") => ({ failure: { cause, message: expect.stringContaining(text) } });

describe.each(MODELS)("on %s", (model) => {
  it("reads, edits, runs a command and submits, with a ledger that equals the server's counts", async () => {
    const { run, server, dir, ledger, activity, results } = await agentSession({
      model,
      effort: "medium",
      script: [
        { reasoning: "Look first.", text: "Reading.", ...tool("read", { path: "a.txt" }) },
        {
          reasoning: "Now change it.",
          tools: [
            { name: "edit", input: { path: "a.txt", old: "one", new: "two" } },
            { name: "bash", input: { command: "cat a.txt; pwd" } },
          ],
        },
        submit(),
      ],
    });
    expect(await run({ prompt: { shared: "Keep the style of the code. ".repeat(900) } })).toEqual(DONE);

    expect(readFileSync(join(dir, "a.txt"), "utf8")).toBe("two\n");
    expect(results()).toEqual(["one\n", "Edited.", "two\n.", "Accepted."]);
    expect(server.calls.map(({ step, work }) => `${step} ${work}`)).toEqual(Array(3).fill("developer_build R1"));
    for (const [index, { usage, text }] of server.calls.entries()) {
      const { reasoning: _, ...billed } = usage;
      expect(ledger[index].outcome).toMatchObject({ kind: "measured", usage: billed });
      expect(ledger[index].inputTokens).toBeGreaterThan(inputTokens(usage));
      expect(text).not.toContain(dir);
    }
    expect(server.calls[2].usage.cacheRead).toBeGreaterThan(4096);
    expect(ledger[1].outcome.toolsCalled).toEqual(["edit", "bash"]);
    expect(activity.slice(0, 3)).toEqual([
      { type: "responding" },
      { type: "text", text: "Reading." },
      { type: "tool", tool: "read", target: "a.txt" },
    ]);
  });

  it("runs no part of a tool call that was cut off, and stays within what was reserved", async () => {
    const { run, server, dir } = await agentSession({
      model,
      effort: "high",
      affordable: 2500,
      script: [{ reasoning: "Hm.", ...tool("write", { path: "a.txt", content: "word ".repeat(4000) }) }, submit()],
    });
    expect(await run()).toEqual(DONE);
    expect(readFileSync(join(dir, "a.txt"), "utf8")).toBe("one\n");
    expect(server.calls[0].usage.output).toBe(2500);
    expect(server.calls[1].text).toContain("cut off at the output limit");
  });

  it("offers every step's result in a schema that the provider takes", async () => {
    const { run, server } = await agentSession({ model, script: [submit()] });
    const schemas = [
      ...Object.values({ ...resultSchemas, ...SHOWN_SCHEMAS }),
      ...[lensSchema, arbiterSchema, readingSchema],
    ];
    for (const [job, schema] of schemas.entries()) await run({ job: `J${job}`, schema }, { worktree: undefined });
    expect(server.calls).toHaveLength(schemas.length);
  });

  it("goes on after a reply that is only reasoning", async () => {
    const script = [{ reasoning: "Hm.", outputTokens: 99_000 }, {}, submit()];
    const { run, ledger } = await agentSession({ model, effort: "low", script });
    expect(await run()).toEqual(DONE);
    expect(ledger.map(({ purpose }) => purpose)).toEqual(["work", "repair", "repair"]);
  });
});

describe("a result", () => {
  it("is repaired from the problems that go back as the tool's result", async () => {
    const { run, server } = await agentSession({ script: [submit({ outcome: "maybe" }), submit()] });
    expect(await run()).toEqual(DONE);
    expect(server.calls[1].lastResults).toEqual(["Not accepted:\n- outcome is wrong"]);
  });

  it("is given up after the repairs, counting a reply with no tool call, and has fresh repairs on resume", async () => {
    const bad = submit({ outcome: "maybe" });
    const { run, server } = await agentSession({ script: [bad, { text: "All done!" }, bad, bad, bad, submit()] });
    await expect(run()).rejects.toMatchObject(failsWith("invalid_result", "outcome is wrong"));
    expect(server.calls).toHaveLength(3);
    expect(await run()).toEqual(DONE);
  });

  it("is not given up for empty replies, unless they come in a row", async () => {
    const scattered = [1, 2, 3, 4].flatMap((n) => [{}, tool("read", { path: `${n}` })]);
    const { run } = await agentSession({ script: [...scattered, submit(), {}] });
    expect(await run()).toEqual(DONE);
    await expect(run({ job: "J2" })).rejects.toMatchObject(failsWith("invalid_result", "Its reply was empty."));
  });

  it("covers a change that comes after it in the same response", async () => {
    const tools = [...submit().tools, { name: "write", input: { path: "b.txt", content: "b" } }];
    const { run, dir } = await agentSession({ script: [{ tools }] });
    await run();
    expect(readFileSync(join(dir, "b.txt"), "utf8")).toBe("b");
  });
});

describe("limits", () => {
  it("warns a model that repeats itself, even in a cycle of two calls, then stops it", async () => {
    const script = ({ turn }) => (turn % 2 ? tool("list") : tool("read", { path: "a.txt" }));
    const { run, server } = await agentSession({ script });
    await expect(run()).rejects.toMatchObject(failsWith("call_limit", "`read`"));
    expect(server.calls).toHaveLength(9);
    expect(server.calls.findIndex(({ lastResults }) => lastResults[0]?.includes("3 times"))).toBe(5);
  });

  it("lets a model run the same failing test after each of its changes", async () => {
    const test = tool("bash", { command: "exit 1" });
    const script = [1, 2, 3, 4, 5, 6].flatMap((n) => [tool("write", { path: "a.txt", content: `${n}` }), test]);
    const { run, server } = await agentSession({ script: [...script, submit()] });
    expect(await run()).toEqual(DONE);
    expect(server.calls.at(-1).lastResults).toEqual(["[exit 1]"]);
  });

  it("stops at calls_per_step, which counts across an outage and starts again on resume", async () => {
    const reads = [1, 2, 3, 4].map((n) => tool("read", { path: `${n}` }));
    const script = [reads[0], { fault: { status: 500 } }, ...reads.slice(1), submit()];
    const { run, server } = await agentSession({ script, config: { limits: { calls_per_step: 3 } } });
    await expect(run()).rejects.toMatchObject(failsWith("outage"));
    await expect(run()).rejects.toMatchObject(failsWith("call_limit", "limits.calls_per_step"));
    expect(server.calls).toHaveLength(4);
    expect(await run()).toEqual(DONE);
  });
});
