/** Spans the gap between two jobs. After a longer one, asking git again is a small part of the wait. */
const HOLD_MS = 10_000;
const LONGEST_TEXT = 256 * 1024;

const answers = new Map<string, { answer: Promise<unknown>; expiry: NodeJS.Timeout }>();

/** For questions about object ids, whose answers never change. One is forgotten soon after it was last asked for. */
export function remembered<T>(question: string, load: () => Promise<T>): Promise<T> {
  const known = answers.get(question);
  if (known) {
    known.expiry.refresh();
    return known.answer as Promise<T>;
  }
  const forget = () => {
    clearTimeout(expiry);
    answers.delete(question);
  };
  const expiry = setTimeout(forget, HOLD_MS).unref();
  const answer = load();
  answers.set(question, { answer, expiry });
  answer.then((value) => typeof value === "string" && value.length > LONGEST_TEXT && forget(), forget);
  return answer;
}
