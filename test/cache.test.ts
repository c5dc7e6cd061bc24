import { describe, expect, test } from "vitest";
import { FAMILIES } from "../src/cost/families.ts";
import { inputTokens } from "../src/cost/usage.ts";
import { submit, tool } from "../src/scripted/by-step.ts";
import { inProcess } from "./support/in-process.ts";
import { smallProject, write } from "./support/small-project.ts";
import { independentTodos } from "./support/sprint-team.ts";

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line} ${index}.\n`).join("");

/** About 5,000 tokens, which is past every provider's least cached length. */
const files = { "AGENTS.md": lines(450, "Keep the greeting kind and short, rule") };

describe.each(["anthropic", "openai", "google"])("on %s", (provider) => {
  async function open(steps, config = {}) {
    const project = await smallProject(steps, { files, config: { models: FAMILIES[provider], ...config } });
    const usageOf = (step) => project.server.calls.filter((call) => call.step === step).map((call) => call.usage);
    return { usageOf, ...(await inProcess(project)) };
  }

  test("each call reads the one before it, a revision reads the build, and QA reads the diff that review paid for", async () => {
    const crew = await open({
      developer_build: [tool("list"), write("greeting.txt", "a bug\n"), submit()],
      developer_revision: [write("greeting.txt", lines(120, "Hello to the whole wide world, greeting")), submit()],
    });
    expect((await crew.do()).status).toBe("completed");

    const session = [...crew.usageOf("developer_build"), ...crew.usageOf("developer_revision")];
    expect(session).toHaveLength(5);
    for (const [index, usage] of session.slice(1).entries()) {
      expect(usage.cacheRead).toBeGreaterThanOrEqual(inputTokens(session[index]));
    }
    const [[review], [qa]] = [crew.usageOf("architect_review"), crew.usageOf("qa_validation")];
    // All but the persona and the reports, which is less than the diff's 1,400 tokens.
    expect(inputTokens(review) - qa.cacheRead).toBeLessThan(500);
  });

  test("a developer in one worktree reads the prefix that a developer in another wrote", async () => {
    const { developer_build, ...steps } = independentTodos(2);
    const begun = {};
    begun.promise = new Promise((resolve) => Object.assign(begun, { resolve }));
    const places = new Set();
    const crew = await open({ ...steps, developer_build });
    const { runtime } = crew.coordinator;
    const { runJob } = runtime;
    // An entry exists only once a response has begun, so the second todo is held until then.
    runtime.subscribe(
      (update) => update.type === "job_ended" && update.job.name === "developer_build" && begun.resolve(),
    );
    runtime.runJob = async (order, host) => {
      const { spec, lane } = order.job;
      if (spec.step === "developer_build") places.add(spec.place.slot);
      if (lane === "2") await begun.promise;
      return runJob(order, host);
    };
    await crew.sprint(2);

    const [first, , second] = crew.usageOf("developer_build");
    expect([places.size, first.cacheRead]).toEqual([2, 0]);
    expect(second.cacheRead).toBeGreaterThan(inputTokens(first) * 0.9);
  });
});
