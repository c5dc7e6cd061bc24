import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { resolveWorkspace } from "../config/workspace.ts";
import { createRepository } from "../repo/create.ts";
import { DEMO_FILES, DEMO_TASK, demoScript } from "../scripted/demo.ts";
import { paced } from "../scripted/paced.ts";
import { startScriptedServer } from "../scripted/server.ts";
import { isOnTerminal } from "./display.ts";
import { follow } from "./follow.ts";
import type { Invocation } from "./invocation.ts";

/** On a terminal each answer takes this long, so that a person can follow the work. */
const TURN_MS = 1_100;

const INTRODUCTION = `The model's answers in this demo are scripted, and served from this machine. Nothing is spent.
The rest is the real product: the tools, git, the tests, and a bill for the tokens really sent.
`;

/** Runs `do` in a new repository with a home of its own, so that none of the user's keys or settings is in reach. */
export async function runDemo(outer: Invocation): Promise<void> {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "tightship-demo-")));
  const cwd = join(home, "durations");
  mkdirSync(cwd);
  for (const [path, text] of Object.entries(DEMO_FILES)) writeFileSync(join(cwd, path), text);
  const server = await startScriptedServer({ script: isOnTerminal(outer) ? paced(demoScript, TURN_MS) : demoScript });
  try {
    const { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY } = server.env;
    const { PATH, TERM, NO_COLOR } = outer.env;
    const env = { PATH, TERM, NO_COLOR, HOME: home, ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY };
    await createRepository({ folder: cwd, paths: Object.keys(DEMO_FILES), message: "Parse durations", env });
    outer.say(INTRODUCTION);
    const invocation: Invocation = {
      ...outer,
      ...{ cwd, env, workspace: resolveWorkspace({ cwd, env }) },
      print: (value, text) => outer.print(Object.assign({ scripted: true }, value), text),
    };
    // Every command that runs here is one of the demo's own, so it needs no sandbox.
    const options = { model: "anthropic/claude-sonnet-5-5", sandbox: false };
    await follow(invocation, { type: "do", task: DEMO_TASK, cwd, options });
  } finally {
    await server.close();
  }
  outer.say(`\nThose answers were scripted. The demo's repository is in ${cwd}`);
  outer.say('For a real run, in a repository of your own:\n  tightship do "Describe the change" --cap 2');
}
