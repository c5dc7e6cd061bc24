import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchEnv } from "../../test/support/cli.ts";
import { git, makeRepo } from "../../test/support/git.ts";
import { configSchema } from "../config/schema.ts";
import { chooseProfile, loadProfiles } from "../config/squad/profiles.ts";
import { ensureWorkspace, resolveWorkspace } from "../config/workspace.ts";
import { parseModelId } from "../cost/model.ts";
import { jobsOf, reduce } from "../workflow/machines.ts";
import { newSquad } from "../workflow/squad/state.ts";
import { ownerFiles } from "./owner-files.ts";
import { runJob } from "./run-job.ts";

test("a backend with no recall reads earlier turns from files, which stay out of the tree, as edits of the prompt do", async () => {
  const repository = makeRepo({ "prompt.txt": "Build it." });
  const env = scratchEnv();
  const workspace = resolveWorkspace({ cwd: repository, env });
  ensureWorkspace(workspace);
  const seen = [];
  const agent = async ({ step, prompt, accept }, { worktree }) => {
    if (step === "squad_engineer") {
      seen.push(prompt.own, readFileSync(join(worktree.dir, ".tightship-records/t1.txt"), "utf8"));
      for (const name of ["a.txt", "prompt.txt"]) writeFileSync(join(worktree.dir, name), "New.");
    }
    return accept({ summary: "Start small.", outcome: "revise" }).result;
  };
  const host = {
    ...{ workspace, env, files: ownerFiles(workspace, "q-1"), signal: new AbortController().signal },
    ...{ config: configSchema.parse({ sandbox: { enabled: false } }), agentFor: () => agent },
  };
  const target = { repository, subfolder: "", base: git(repository, "rev-parse", "HEAD"), earlier: [] };
  const { profile } = chooseProfile(loadProfiles(repository));
  let work = newSquad({ id: "q-1", prompt: "Build it.", target, profile, tuning: {}, rounds: 1, created: true });
  for (const _ of ["baseline", "pm", "engineer"]) {
    const [job] = jobsOf(work);
    const cast = { model: parseModelId("claude-sonnet-4-6"), session: job.id };
    work = reduce(work, await runJob({ job, work, agent: cast }, host));
  }
  expect(seen).toEqual([
    expect.stringContaining("read .tightship-records/ID.txt"),
    "[t1] pm, round 1, revise: Start small.",
  ]);
  expect(work.memory.talk[1]).toMatchObject({ files: ["a.txt"], refusals: ["prompt.txt may not be modified"] });
});
