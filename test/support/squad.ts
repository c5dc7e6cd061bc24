import { byStep, submit } from "../../src/scripted/by-step.ts";
import { MODEL, openProject } from "./cli.ts";
import { tempDir, writeFiles } from "./git.ts";
import { SMALL_FILES, write } from "./small-project.ts";

export const PROMPT = "Build a greeter.\nIt greets the world.";

export const roundOf = (call) => Number(/^## Round (\d+) of/m.exec(call.text)?.[1]);
export const isSignOff = (call) => /^Sign-off: /m.test(call.text);
export const writeAll = (files) => ({
  tools: Object.entries(files).flatMap(([path, content]) => write(path, content).tools),
});

/** A script that gives each round its own list of answers, and repeats the last. It holds no state, so it survives a kill. */
export function byRound(...rounds) {
  return (call) => {
    const answers = rounds[roundOf(call) - 1] ?? rounds.at(-1);
    return isSignOff(call) ? answers.at(-1) : (answers[call.turn] ?? answers.at(-1));
  };
}

/** The text of squad_profiles.yaml with one profile. */
export function profileFile(agents, rest = {}) {
  const listed = agents.map((agent) => (typeof agent === "string" ? { type: agent } : agent));
  return { "squad_profiles.yaml": JSON.stringify({ profiles: { own: { agents: listed, ...rest } } }) };
}

/** A folder with a prompt, and a squad that builds a project with one instant gate and passes it, except in the steps given. */
export async function squadProject(steps = {}, { files = {}, repo = tempDir(), ...options } = {}) {
  writeFiles(repo, { "prompt.txt": PROMPT, ...files });
  const script = byStep({
    squad_pm: [submit()],
    squad_engineer: byRound([writeAll(SMALL_FILES), submit()]),
    squad_architect: [submit()],
    squad_qa: [submit({ evidence: [{ criterion: 1, result: "pass", evidence: "Ran it." }] })],
    ...steps,
  });
  const project = await openProject({ repo, script, ...options });
  const opening = () => project.server.calls.filter((call) => call.turn === 0);
  return {
    ...project,
    squad: (...flags) => project.run("squad", "--project", repo, "--json", "--model", MODEL, ...flags),
    /** The first request of each of an agent's turns. */
    turnsOf: (type) => opening().filter((call) => call.step === `squad_${type}`),
    /** Such as "1 pm", with a ! for a sign-off. */
    turns: () => opening().map((call) => `${roundOf(call)} ${call.step.slice(6)}${isSignOff(call) ? "!" : ""}`),
  };
}
