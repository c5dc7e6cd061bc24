import { type Lane, stopsEverything } from "../../workflow/lane.ts";
import { isWaiting, standingOf, type Work } from "../../workflow/machines.ts";
import { STEP_ROLES, type StepName } from "../../workflow/vocabulary.ts";

export interface Question {
  /** The todo that it is about, if any. The rest of the work may go on while a todo asks. */
  todo?: number;
  turn: number;
  role?: string;
  text: string;
}

/** What roles have asked the owner, and have no answer to. */
export function questionsOf(work: Work | undefined): Question[] {
  if (!work || work.halted === "cancelled") return [];
  const lanes: (Lane & { number?: number })[] =
    "board" in work ? [work.planning, ...work.board.todos] : "lane" in work ? [work.lane] : [];
  return lanes.flatMap(({ blocked, number, turn, history }) =>
    blocked?.cause === "question"
      ? { todo: number, turn, role: STEP_ROLES[history.at(-1)?.from as StepName], text: blocked.message }
      : [],
  );
}

/** Whether it has stopped at something that the owner's words may get it past, as money or time would not. */
export function takesAdvice(work: Work): boolean {
  const { cause, reason } = standingOf(work);
  return cause !== undefined && isWaiting(work) && !stopsEverything({ cause, message: reason });
}
