import { plural } from "../plural.ts";
import { addTodos, schedule } from "./board.ts";
import {
  applyToPipeline,
  caveats,
  firstBlock,
  hasBlockedRole,
  newPipeline,
  type Pipeline,
  pipelineJobs,
} from "./pipeline.ts";
import { CANCELLED, INTERRUPTED, type Machine, stoppedBy, type Target, type Terms } from "./work.ts";

export interface Request extends Pipeline {
  kind: "request";
  task: string;
  /** The backlog item that it runs, if it came that way. */
  item?: string;
}

export function newRequest(start: Terms & { id: string; task: string; target: Target; item?: string }): Request {
  const { task, item, ...rest } = start;
  const title = titleOf(task);
  const branch = branchFor(start.id, title);
  return {
    ...newPipeline({ ...rest, title, branch, research: start.policy.route.research }),
    kind: "request",
    task,
    item,
  };
}

export function titleOf(text: string): string {
  const [line = ""] = text.trim().split("\n", 1);
  const letters = Array.from(line.slice(0, 400).trim());
  return letters.length > 72 ? `${letters.slice(0, 71).join("")}…` : letters.join("");
}

export function branchFor(id: string, title: string): string {
  const words =
    title
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return `tightship/${[id, ...words.slice(0, 4)].join("-").slice(0, 44).replace(/-$/, "")}`;
}

/** The planner's answer to a request that needs no change. */
export function documentOf({ planning, board }: Pipeline): string | undefined {
  if (planning.stage !== "done" || !planning.draft) return undefined;
  return planning.draft.document || (board.todos.length === 0 ? planning.draft.summary : undefined);
}

export const requestMachine: Machine<Request> = {
  cap: "request",

  apply(request, event) {
    applyToPipeline(request, event, this.jobs(request));
    const { planning, board } = request;
    if (planning.stage === "done" && board.todos.length === 0) addTodos(board, planning.draft?.todos ?? []);
    schedule(board, request.policy);
  },

  jobs: (request) => pipelineJobs(request, () => ({ task: request.task })),

  isWaiting: hasBlockedRole,

  standing(request) {
    if (request.halted === "cancelled") return CANCELLED;
    if (this.jobs(request).length > 0) return { status: "running", reason: "" };
    const block = firstBlock(request);
    if (block) return stoppedBy(block);
    const { planning, board } = request;
    if (planning.stage !== "done" || board.todos.some((todo) => todo.stage !== "done")) return INTERRUPTED;
    const commits = board.todos.filter((todo) => todo.commit !== undefined).length;
    const done =
      commits === 0 ? "Answered by the planner. No code was changed." : `Delivered ${plural(commits, "commit")}.`;
    return { status: "completed", reason: [done, ...caveats(request)].join("\n") };
  },
};
