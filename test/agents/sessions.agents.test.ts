import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { tool } from "../../src/scripted/by-step.ts";
import { acceptor } from "../../src/steps/accept.ts";
import { planSchema } from "../../src/workflow/results.ts";
import { DIALECTS } from "./dialects.ts";
import { cliSession } from "./session.ts";

const revision = (prompt = {}, job = "J2") => ({
  job,
  step: "developer_revision",
  prompt: { own: "The whole brief.", followUp: "Only the news.", ...prompt },
});

describe.each(Object.entries(DIALECTS))("%s", (cli, { shell, read, edit, write, submit }) => {
  it("builds with its own tools, resumes for a revision, and bills each call once", async () => {
    const session = await cliSession(cli);
    const { answers, server, dir } = session;
    answers.push({ ...read("a.txt"), text: "Looking.", reasoning: "Hm." }, edit("a.txt", "one", "two"));
    answers.push(shell("echo $(cat a.txt) > b.txt"), submit({ commit_message: "Count on" }));
    expect(await session.run()).toMatchObject({ outcome: "advance", commit_message: "Count on" });
    expect(readFileSync(join(dir, "b.txt"), "utf8")).toBe("two\n");
    expect(session.activity).toEqual(
      expect.arrayContaining([
        { type: "text", text: "Looking." },
        { type: "tool", tool: "edit", target: "a.txt" },
        { type: "tool", tool: "bash", target: "echo $(cat a.txt) > b.txt" },
      ]),
    );

    answers.push(write("c.txt", "three"), submit({ summary: "Revised." }));
    expect(await session.run(revision())).toMatchObject({ summary: "Revised." });
    const { text } = server.calls.at(-1);
    expect(["Fix it.", "Only the news.", "The whole brief."].map((part) => text.includes(part))).toEqual([
      true,
      true,
      false,
    ]);
    expect(server.calls.map(({ step, work }) => `${work} ${step}`)).toEqual([
      ...Array(4).fill("R1 developer_build"),
      ...Array(2).fill("R1 developer_revision"),
    ]);
    expect(session.ledger().map(({ usage }) => usage)).toEqual(server.calls.map(({ usage }) => usage));
    expect(session.outbound).toEqual([]);

    // The runtime died before it stored the result, and has put the worktree back.
    await session.worktree.restore(session.tree);
    expect(await session.run(revision())).toMatchObject({ summary: "Revised." });
    expect(server.calls).toHaveLength(6);
    expect(readFileSync(join(dir, "c.txt"), "utf8")).toBe("three\n");
  });

  it("starts afresh past the token limit, in a new sprint, and when the CLI has lost the session", async () => {
    const config = { limits: { session_tokens: 1_000 } };
    const session = await cliSession(cli, {
      answers: [{ ...submit(), reasoning: "Hm.", outputTokens: 1_000 }],
      config,
    });
    const isFresh = async (task) => {
      await session.run(task);
      return !session.server.calls.at(-1).text.includes("Only the news.");
    };
    await session.run();
    expect(await isFresh(revision())).toBe(true);
    config.limits.session_tokens = 80_000;
    expect(await isFresh(revision({ scope: "S2" }, "J3"))).toBe(true);
    for (const records of [join(session.env.HOME, `.${cli}`), join(session.scratch, cli)]) {
      rmSync(records, { recursive: true, force: true });
    }
    expect(await isFresh(revision({ scope: "S2" }, "J4"))).toBe(true);
    expect(session.ledger().map(({ usage }) => usage)).toEqual(session.server.calls.map(({ usage }) => usage));
  });

  it("has an invalid result repaired in the same session, up to the limit", async () => {
    const config = { workflow_contract: { repair_limit: 1 } };
    const session = await cliSession(cli, { answers: [submit({ outcome: "ship it" })], config });
    expect(await session.fail()).toMatchObject({
      cause: "invalid_result",
      message: expect.stringContaining("outcome"),
    });
    expect(session.ledger().map(({ purpose }) => purpose)).toEqual(["work", "repair"]);
    expect(session.server.calls[1].text).toMatch(/ship it.*not accepted:\n- outcome/s);

    session.answers.push(submit());
    expect(await session.run()).toMatchObject({ outcome: "advance" });
    expect(session.billed()).toEqual(session.served());
  });

  it("runs a step that has no worktree and no tools", async () => {
    const todos = [{ title: "Do it", acceptance_criteria: ["It is done"] }];
    const session = await cliSession(cli, { answers: [submit({ todos })] });
    const task = { step: "planner_draft", tools: [], effort: "none", maxOutputTokens: 4_000, ...acceptor(planSchema) };
    expect(await session.run(task, { worktree: undefined })).toMatchObject({ todos: [{ risk: "medium" }] });
    const [{ tools, text }] = session.server.calls;
    expect(tools.filter((name) => !/^(StructuredOutput|exec|wait|request_user_input_async)$/.test(name))).toEqual([]);
    expect(text).not.toContain("exec_command(args");
  });

  it("offers the CLI's own search only to a step that has web_search", async () => {
    const session = await cliSession(cli, { answers: [submit()] });
    await session.run();
    await session.run({ job: "J2", step: "research_initial", tools: ["web_search"] });
    const offersSearch = ({ tools, text }) => /web_?search/i.test(tools.join()) || text.includes("web__run(");
    expect(session.server.calls.map(offersSearch)).toEqual([false, true]);
  });

  it("sends a prompt as text, though it looks like a flag, a command or a mention of a file", async () => {
    const session = await cliSession(cli, { answers: [submit()], files: { "notes.txt": "not asked for\n" } });
    await session.run({ prompt: { own: "/help --version\n@@ -1 +1 @@ é ana@example.com `@types/node` @notes.txt" } });
    const [{ text }] = session.server.calls;
    expect(text).toContain("/help --version\n@@ -1 +1 @@ é ana@example.com `@types/node` ");
    expect(text).not.toContain("not asked for");
  });
});

it.each([
  ["claude", "WebSearch"],
  ["gemini", "google_web_search"],
])("bills the call that %s makes on the side for a search", async (cli, name) => {
  const answers = [tool(name, { query: "minimist advisory" }), { text: "Found it." }, DIALECTS[cli].submit()];
  const session = await cliSession(cli, { answers });
  await session.run({ step: "research_initial", tools: ["web_search"] });
  expect(session.activity).toContainEqual({ type: "tool", tool: "web_search", target: "minimist advisory" });
  expect(session.ledger()).toHaveLength(3);
  expect(session.billed()).toEqual(session.served());
});

it("briefs a CLI in full when it takes a session over from another", async () => {
  const session = await cliSession("codex", { answers: [DIALECTS.codex.submit(), DIALECTS.claude.submit()] });
  await session.run();
  await session.run({ ...revision(), model: DIALECTS.claude.model });
  expect(session.server.calls[1]).toMatchObject({
    protocol: "anthropic",
    text: expect.stringContaining("whole brief"),
  });
});
