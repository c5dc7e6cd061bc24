import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { agentSession, MODELS, modelOf } from "../../../test/support/agent-host.ts";
import { maskingPays } from "../../context/compaction.ts";
import { inputTokens } from "../../cost/usage.ts";
import { submit, tool } from "../../scripted/by-step.ts";
import { createApiAgent } from "./api-agent.ts";

const page = (n) => `Page ${n} begins. ${"Some more words here. ".repeat(300)}`;
const files = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`${n}.txt`, page(n)]));
const reads = (count) =>
  Array.from({ length: count }, (_, n) => ({ reasoning: `Next, ${n}.`, ...tool("read", { path: `${n}.txt` }) }));
const writeDraft = tool("write", { path: "draft.txt", content: page("draft") });

describe("masking", () => {
  it.each([...MODELS, "anthropic/claude-opus-5-5"])(
    "keeps the history valid, and recall opens it, on %s",
    async (model) => {
      const recalls = [
        { name: "recall", input: { id: "a1" } },
        { name: "recall", input: { id: "r2" } },
      ];
      const script = [writeDraft, ...reads(20), { tools: recalls }, submit()];
      const config = { compaction: { keep_calls: 2 } };
      const { run, server, results, activity, ledger } = await agentSession({
        model,
        effort: "low",
        script,
        files,
        config,
      });
      await run();
      const { text } = server.calls.at(-2);
      expect(text).toMatch(/draft\.txt.*\[masked: recall a1\].*\[masked: recall r2\].*Page 18 begins.*Page 19 begins/s);
      expect(text).not.toMatch(/Page (draft|0) begins/);
      expect(results().slice(-3, -1)).toEqual([`path:\ndraft.txt\ncontent:\n${page("draft")}`, page(0)]);
      expect(activity).toContainEqual({ type: "compacted", how: "masked", tokens: expect.any(Number) });
      expect(server.calls.filter(({ usage }, call) => inputTokens(usage) > ledger[call].inputTokens)).toEqual([]);
    },
  );

  it.each([
    [{ mask_arguments: false }, [true, false]],
    [{ enabled: false }, [true, true]],
  ])("leaves what %j says", async (compaction, kept) => {
    const config = { compaction: { keep_calls: 2, ...compaction } };
    const { run, server } = await agentSession({ script: [writeDraft, ...reads(20), submit()], files, config });
    await run();
    expect(["Page draft", "Page 0"].map((text) => server.calls.at(-1).text.includes(text))).toEqual(kept);
  });

  it("sends back only the reasoning since then to a model that binds it to its prefix", async () => {
    let asked = 0;
    const agent = () => createApiAgent({ now: Date.now, shouldMask: () => ++asked === 1 });
    const config = { compaction: { keep_calls: 2 } };
    const model = "anthropic/claude-opus-5-5";
    const { run, server } = await agentSession({ model, script: [...reads(5), submit()], files, config, agent });
    await run();
    expect(JSON.stringify(server.calls.at(-1).body).match(/Next, \d/g)).toEqual(["Next, 3", "Next, 4"]);
  });

  it("waits while the cache is warm, but not once it has expired", async () => {
    const { run, server, clock } = await agentSession({
      files,
      agent: (time) => createApiAgent({ now: () => time.now, shouldMask: maskingPays }),
      script({ turn }) {
        if (turn === 11) clock.now += 400_000;
        return reads(12)[turn] ?? submit();
      },
    });
    await run();
    expect(server.calls.findIndex(({ text }) => text.includes("[masked"))).toBe(12);
  });

  it("refuses to put a stub in a file, unless the file is about stubs", async () => {
    const stub = "[masked: recall a1]";
    const tools = [
      { name: "write", input: { path: "new.txt", content: `x ${stub}` } },
      { name: "edit", input: { path: "a.txt", old: "one", new: stub } },
      { name: "edit", input: { path: "doc.md", old: `A ${stub}`, new: `The ${stub}` } },
    ];
    const { run, results, dir } = await agentSession({
      script: [{ tools }, submit()],
      files: { "a.txt": "one", "doc.md": `A ${stub}` },
    });
    await run();
    expect(results().map((text) => text.includes("is a stub"))).toEqual([true, true, false, false]);
    expect(existsSync(join(dir, "new.txt"))).toBe(false);
  });
});

describe("the context window", () => {
  const withSummaries = (answers) => (call) => (call.tools.length === 0 ? { text: "My notes." } : answers.shift());

  it("is kept by a summary from the trivial model, which leaves the task and the newest follow-up whole", async () => {
    const script = withSummaries([submit(), ...reads(9), submit()]);
    const { run, server, ledger } = await agentSession({ model: "local/qwen3", window: 14_000, script, files });
    await run();
    await run({ job: "J2", prompt: { followUp: "The gate is red." } });
    const at = ledger.findIndex(({ purpose }) => purpose === "summary");
    expect(server.calls[at]).toMatchObject({
      model: "claude-haiku-4-5",
      text: expect.stringContaining("Page 0 begins"),
    });
    expect(server.calls[at + 1].text).toMatch(/Fix it\..*The gate is red\..*My notes\..*Page \d begins/s);
    expect(server.calls[at + 1].text).not.toContain("Page 0 begins");
    expect(server.calls.filter(({ usage }) => inputTokens(usage) > 14_000 * 0.75)).toEqual([]);
  });

  it.each(MODELS)("is found from %s's refusal, and the step's own model stands in for a CLI", async (model) => {
    const script = withSummaries([...reads(2), { fault: { status: 400, kind: "context" } }, ...reads(1), submit()]);
    const { run, server, ledger } = await agentSession({ model, effort: "low", script, files });
    expect(await run({ summarizer: modelOf("gpt-5-mini") })).toMatchObject({ outcome: "advance" });
    expect(ledger.map((call) => `${call.purpose} ${call.model.id}`)).toContain(`summary ${model}`);
    expect(server.calls[4].text).not.toContain("Page 1 begins");
  });

  it("is kept on a server whose window is far smaller than the one assumed", async () => {
    const script = withSummaries([...reads(9), submit()]);
    const { run, ledger } = await agentSession({ model: "local/qwen3", serverWindow: 8000, script, files });
    expect(await run({ summarizer: modelOf("local/qwen3") })).toMatchObject({ outcome: "advance" });
    expect(ledger.map(({ purpose }) => purpose)).toContain("summary");
  });

  it("stops the step once when a summary is not enough", async () => {
    const tooLong = { fault: { status: 400, kind: "context" } };
    const { run, server } = await agentSession({ script: withSummaries([...reads(1), tooLong, tooLong]), files });
    await expect(run()).rejects.toMatchObject({ failure: { cause: "context" } });
    expect(server.calls).toHaveLength(4);
  });

  it("stops the step before any call when the task alone is too long", async () => {
    const { run, ledger } = await agentSession({ model: "local/qwen3", window: 4000, script: [submit()] });
    await expect(run({ prompt: { own: page(0).repeat(4) } })).rejects.toMatchObject({ failure: { cause: "context" } });
    expect(ledger).toEqual([]);
  });
});
