import { submit } from "../../src/scripted/by-step.ts";
import { todo, write } from "./small-project.ts";

/** The number of the sprint's todo that a call is for. */
export const todoOf = (call) => Number(/-t(\d+)$/.exec(call.work)?.[1]);

/** A script for one step, from the turns of each todo. */
export function perTodo(turnsOf) {
  return (call) => {
    const turns = turnsOf(todoOf(call), call);
    return turns[call.turn] ?? turns.at(-1);
  };
}

/** The steps of a sprint of independent low-risk todos, each of which adds one file and serves one requirement. */
export function independentTodos(count) {
  const todos = Array.from({ length: count }, (_, index) =>
    todo({ title: `Add part ${index + 1}`, files: [`part-${index + 1}.txt`], requirements: [index + 1] }),
  );
  return {
    planner_draft: [submit({ milestone: "All the parts", todos })],
    developer_build: perTodo((number) => [
      write(`part-${number}.txt`, "done\n"),
      submit({ summary: `Add part ${number}` }),
    ]),
  };
}

export const requirementFlags = (count) =>
  Array.from({ length: count }, (_, index) => ["--requirement", `Part ${index + 1} exists`]).flat();

/** A planner that makes one todo of each numbered requirement, and a developer who writes the todo's title into a file. */
export const followsRequirements = {
  planner_draft(call) {
    const list = /Requirements:\n((?:.+\n?)+)/.exec(call.text)?.[1] ?? "";
    const titles = [...list.matchAll(/^\d+\. (.+)/gm)].map(([, title]) => title);
    return submit({
      todos: titles.map((title, index) => todo({ title, files: [fileFor(title)], requirements: [index + 1] })),
    });
  },
  developer_build: perTodo((_number, call) => {
    const title = /## The todo: (.+)/.exec(call.text)[1];
    return [write(fileFor(title), `${title}\n`), submit({ summary: title })];
  }),
};

export const fileFor = (title) => `${title.toLowerCase().replace(/\W+/g, "-")}.txt`;
