import { submit, tool } from "../scripted/by-step.ts";
import type { Answer, Script } from "../scripted/script.ts";
import type { ScriptedTodo, Task, TaskFile } from "./tasks.ts";

/**
 * A team that carries out the task's solution. An answer depends on the step, the todo and the turn alone, so that
 * both arms get the same ones, whatever they send.
 */
export function scriptFor(task: Task): Script {
  const steps = task.solution.map((todo) => todoSteps(task, todo));
  const planning = planningSteps(task);
  return ({ step = "", work = "", turn }) => {
    const table = steps[Number(/-t(\d+)$/.exec(work)?.[1]) - 1] ?? planning;
    const turns = table[step] ?? [submit({ summary: "Nothing to add." })];
    return turns[Math.min(turn, turns.length - 1)] as Answer;
  };
}

const read = ({ path }: TaskFile) => tool("read", { path });
const before = (task: Task, { path }: TaskFile) => task.repo.find((file) => file.path === path);
const existing = (task: Task, todo: ScriptedTodo) => todo.files.filter((file) => before(task, file));
const criteriaOf = (task: Task, todo: ScriptedTodo) => todo.requirements.map((number) => task.requirements[number - 1]);

function planningSteps(task: Task): Record<string, Answer[]> {
  const look = [tool("list"), ...task.solution.flatMap((todo) => existing(task, todo).slice(0, 1).map(read))];
  const todos = task.solution.map((todo) => ({
    title: todo.title,
    requirements: todo.requirements,
    acceptance_criteria: criteriaOf(task, todo),
    files: todo.files.map(({ path }) => path),
    risk: "low",
  }));
  return {
    research_initial: [...look, submit({ summary: "The repository holds all that the work needs." })],
    planner_draft: [...look, submit({ summary: "Each todo is local to its files, and none needs another.", todos })],
  };
}

function todoSteps(task: Task, todo: ScriptedTodo): Record<string, Answer[]> {
  const glance = existing(task, todo).slice(0, 1).map(read);
  const gates = (task.gates ?? []).map((command) => tool("bash", { command }));
  const evidence = criteriaOf(task, todo).map((_, index) => ({
    criterion: index + 1,
    result: "pass",
    evidence: "The diff has the change, and the gates pass.",
  }));
  return {
    architect_guidance: [...glance, submit({ summary: "Follow the file's own style, and keep its exports." })],
    developer_build: [
      tool("list"),
      ...todo.files.flatMap((file) => changeTurns(before(task, file), file)),
      ...gates,
      submit({ summary: `Done: ${todo.title}`, commit_message: todo.title }),
    ],
    architect_review: [...glance, submit({ summary: "The change is what was planned. No findings." })],
    qa_validation: [...glance, ...gates, submit({ summary: "Every criterion holds.", evidence })],
  };
}

/** Reads a file, then replaces the lines from its first difference to its last. */
function changeTurns(old: TaskFile | undefined, file: TaskFile): Answer[] {
  const { path } = file;
  const write = tool("write", { path, content: file.content.toString() });
  if (!old) return [write];
  const [was, is] = [old, file].map(({ content }) => content.toString().split(/(?<=\n)/)) as [string[], string[]];
  while (was.length > 1 && is.length > 1 && was[0] === is[0]) for (const lines of [was, is]) lines.shift();
  while (was.length > 1 && is.length > 1 && was.at(-1) === is.at(-1)) for (const lines of [was, is]) lines.pop();
  const edit = { path, old: was.join(""), new: is.join("") };
  const unique = edit.old !== "" && old.content.toString().split(edit.old).length === 2;
  return [read(file), unique ? tool("edit", edit) : write];
}
