import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { inputTokens } from "../src/cost/usage.ts";
import { runProgram } from "../src/sandbox/spawn.ts";
import { acceptor } from "../src/steps/accept.ts";
import { buildSchema, planSchema, verdictSchema } from "../src/workflow/results.ts";
import { DIALECTS } from "../test/agents/dialects.ts";
import { cliSession } from "../test/agents/session.ts";
import { writeFiles } from "../test/support/git.ts";
import type { Figure } from "./figure.ts";
import { installOnce } from "./install.tools.ts";

const TASK = "Fix it.";
const STEPS = { developer_build: buildSchema, planner_draft: planSchema, qa_validation: verdictSchema };

/** The least that makes each CLI run unattended against the scripted server, with its telemetry and updates off. */
const PLAIN = {
  codex: (url: string) => ({
    args: ["exec", "--sandbox", "workspace-write", "-"],
    files: {
      ".codex/config.toml": `model_provider = "m"\nanalytics.enabled = false\n[model_providers.m]\nname = "m"\nbase_url = "${url}/v1"\nenv_key = "OPENAI_API_KEY"\n`,
    },
  }),
  claude: () => ({
    args: ["--print", "--permission-mode", "acceptEdits"],
    files: { ".claude/settings.json": JSON.stringify({ env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" } }) },
  }),
  gemini: () => ({
    args: ["--skip-trust", "--yolo"],
    files: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
      }),
    },
  }),
};

/** The tokens of each CLI's first request for a one-line task, with no role prompt: by default, and as we run it. */
export async function run(): Promise<Figure[]> {
  installOnce("clis");
  const figures: Figure[] = [];
  for (const [cli, { model, submit }] of Object.entries(DIALECTS)) {
    const plain = await cliSession(cli, { answers: [{ text: "Done." }] });
    const { args, files } = PLAIN[cli](plain.server.url);
    writeFiles(plain.env.HOME, files);
    const program = { file: cli, args: ["--model", model, ...args], cwd: plain.dir, env: plain.env, input: TASK };
    const { stderr } = await runProgram({ ...program, timeoutMs: 120_000 });
    const first = plain.server.calls.find(({ tools }) => tools.length > 0);
    if (!first?.usage) throw new Error(`${cli} made no call: ${stderr}`);
    const baseline = inputTokens(first.usage);

    for (const [step, schema] of Object.entries(STEPS)) {
      const ours = await cliSession(cli, { answers: [submit()] });
      await ours.run({ step, prompt: { system: "", own: TASK }, ...acceptor(schema) });
      const [{ usage, body }] = ours.server.calls;
      // The server does not count the result's schema where it travels as a response format, as codex's does.
      const value = inputTokens(usage) + countTokens(JSON.stringify(body.text?.format) ?? "");
      figures.push({ name: `${cli}, ${step}`, value, unit: "tokens", baseline, target: { atMost: baseline / 2 } });
    }
  }
  return figures;
}
