import { paragraphs } from "../../context/markdown.ts";
import { formatUsd } from "../../cost/caps.ts";
import { plural } from "../../plural.ts";
import { reportOf } from "../../ui/report.ts";
import { isReview } from "../../ui/review-words.ts";
import { estimateText } from "../../ui/sprint-text.ts";
import type { WorkView } from "../../ui/work-view.ts";
import { cancelButton } from "./buttons.ts";
import { heading, spendText, todoLines } from "./card.ts";
import { advice, codeBlock, label, lines, prose, roleLabel } from "./markup.ts";
import type { Button, Subject, Words } from "./post.ts";
import { reviewWords } from "./review.ts";

/** What is said when work ends, or waits for a person. */
export function stopMessage(stop: Extract<Subject, { type: "stop" }>): Words {
  const { work, stamp, cap, advisable } = stop;
  const button = (action: Button["action"], text: string) => ({ action, label: text, work: work.id, stamp, cap });
  const waiting = (text: string, ...buttons: Button[]) => ({
    text,
    buttons: [...buttons, cancelButton(work.id)],
    topic: work.id,
  });
  if (work.cause === "confirmation" && work.sprint) {
    const buttons = [button("confirm", "Confirm plan"), button("changes", "Ask for changes")];
    return { ...waiting(planText(work, work.sprint), ...buttons), role: "planner" };
  }
  if (work.status === "completed" || work.status === "cancelled" || work.sprint?.closed) return outcome(work);
  const text = lines(heading(work), work.document && documentText(work), advice(work.reason));
  return waiting(
    work.kind === "action" ? text : `${text}\n-# Spent: ${spendText(work)}. The work so far is kept.`,
    cap === undefined ? button("resume", "Resume") : button("cap", `Raise cap to ${formatUsd(cap)}`),
    ...(advisable ? [button("answer", "Give advice")] : []),
  );
}

export function questionMessage({ work, question, several }: Extract<Subject, { type: "question" }>): Words {
  const { todo = 0, turn, role, text } = question;
  return {
    text: lines(
      `❓ **${role ? `${roleLabel(role)} asks` : "A question"}** about \`${work}\`${several && todo ? `, todo ${todo}` : ""}`,
      prose(text),
      "-# Reply to this message, or press Answer.",
    ),
    buttons: [{ action: "answer", label: "Answer", work, stamp: turn, todo }, cancelButton(work)],
    topic: todo ? `${work}#${todo}` : work,
    role,
  };
}

function planText(work: WorkView, sprint: NonNullable<WorkView["sprint"]>): string {
  const todos = work.todos.map(({ number, title, risk, criteria }) =>
    lines(
      `**${number}. ${label(title, 200)}** (${risk} risk)`,
      ...criteria.map(({ criterion }) => `- ${label(criterion, 2_000)}`),
    ),
  );
  return paragraphs(
    lines(`📋 **Plan: ${label(work.title, 80)}** \`${work.id}\``, `Estimate: ${estimateText(sprint)}`),
    todos.join("\n"),
    prose(sprint.spec),
    "-# Nothing is built until you confirm. To change the plan, reply to this message.",
  );
}

function documentText({ kind, document }: WorkView): string {
  return kind === "action" ? codeBlock(document ?? "") : prose(document ?? "");
}

/** A summary that fits a phone, with the whole report as a file. */
export function outcome(work: WorkView): Words {
  const { sprint, branch, commit } = work;
  const review = isReview(work) ? reviewWords(work) : undefined;
  const report = (sprint || work.todos.length > 0) && { name: `${work.id}-report.md`, text: reportOf(work) };
  const effort = work.goal ? plural(work.goal.sprints.length, "sprint") : plural(work.steps.length, "model step");
  const summary = lines(
    heading(work),
    advice(work.reason),
    review?.text,
    ...(work.todos.length > 1 ? todoLines(work) : []),
    branch && commit && `Branch \`${branch}\` at \`${commit.slice(0, 7)}\`${work.merged ? ", merged" : ""}`,
    work.kind !== "action" && `${spendText(work)} for ${effort}`,
  );
  return {
    text: paragraphs(summary, work.document !== null && documentText(work)),
    file: report || review?.file,
    topic: work.id,
  };
}
