import { byStep, submit, tool } from "../../src/scripted/by-step.ts";
import { openProject } from "./cli.ts";
import { makeRepo } from "./git.ts";

/** A repository whose one gate is instant: it is red while any text file holds the word "bug". */
export const SMALL_FILES = {
  Makefile: ".PHONY: test\ntest:\n\t@sh test/check.sh\n",
  "test/check.sh": "! grep -n bug *.txt\n",
  "greeting.txt": "hello\n",
};

export function todo(fields = {}) {
  return {
    title: "Greet the world",
    acceptance_criteria: ["It greets the world"],
    files: ["greeting.txt"],
    depends_on: [],
    risk: "low",
    ...fields,
  };
}

export const write = (path, content) => tool("write", { path, content });
export const PASS = submit({ evidence: [{ criterion: 1, result: "pass", evidence: "Read the file." }] });

/** A team that plans one todo, builds it and approves it, except in the steps given. */
export function team(steps = {}) {
  return byStep({
    research_initial: [submit()],
    planner_draft: [submit({ todos: [todo()] })],
    planner_finalize: [submit({ todos: [todo()] })],
    designer_advisory: [submit()],
    architect_advisory: [submit()],
    architect_guidance: [submit()],
    developer_build: [write("greeting.txt", "hello world\n"), submit({ summary: "Greet the world" })],
    developer_revision: [submit()],
    architect_review: [submit()],
    qa_validation: [PASS],
    ...steps,
  });
}

export function smallProject(steps = {}, { files = {}, ...options } = {}) {
  return openProject({ repo: options.repo ?? makeRepo({ ...SMALL_FILES, ...files }), script: team(steps), ...options });
}

/** A script for one step that gives each of its runs the next list of turns, and repeats the last. */
export function inTurn(...runs) {
  let run = -1;
  return (call) => {
    if (call.turn === 0) run++;
    const turns = runs[run] ?? runs.at(-1);
    return turns[call.turn] ?? turns.at(-1);
  };
}
