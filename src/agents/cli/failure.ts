import { stripVTControlCharacters } from "node:util";
import type { Cli } from "../../cost/model.ts";
import { type FailureCause, JobError } from "../../workflow/failure.ts";
import { installCommand, PROGRAMS } from "./programs.ts";
import type { Exit } from "./run-process.ts";

// The CLIs pass on little of a provider's error but its words, so those are all that there is to go by.
const STATUS = /(?:status:?|API Error:|"code":|"status":) ?([45]\d\d)\b/i;
/** gemini names the status only in the error object that it dumps to standard error. */
const DUMPED_STATUS = /^ +(?:status|code): ([45]\d\d),?$/m;
const NOISE = /^(YOLO mode|WARNING: proceeding| +at ).*$/gm;
const WAIT = /(?:retry|try again|reset) (?:in|after) ([\d.]+) ?s/i;
const QUOTA =
  /usage limit|hit your [\w -]*limit|(weekly|daily|session) (limit|quota)|out of (extra usage|credits)|insufficient_quota|quota exceeded\. check|check your plan and billing|credit balance|exhausted your (daily quota|capacity)/i;
const AUTH =
  /not logged in|\/login|(log|sign) in again|refresh token|API.key.(not valid|invalid)|invalid.api.key|authenticat|authorization is required|unauthorized|missing environment variable/i;
const CONTEXT = /context.(window|length)|(prompt|request) (is )?too (long|large)|exceeds the maximum number of tokens/i;
const BUSY = /rate.limit|too many requests|overloaded|high demand|at capacity|server.error|exhausted your capacity/i;
const UNREACHABLE = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|connection (refused|failed)|error sending request|fetch failed/i;
const REJECTED = /invalid_request_error|model.*(not found|does not exist|not supported)/i;

/** Why a CLI ended with no answer. `refused` tells that its last call never ran, and so cost nothing. */
export function cliFailure(o: {
  cli: Cli;
  model: string;
  exit: Exit;
  failed: { message: string; status?: number } | undefined;
}): { error: JobError; refused: boolean } {
  const { cli, model, exit, failed } = o;
  const text = stripVTControlCharacters(failed?.message ?? exit.stderr.replace(NOISE, "").slice(-1000));
  const status = failed?.status ?? Number((STATUS.exec(text) ?? DUMPED_STATUS.exec(exit.stderr))?.[1] ?? 0);
  const cause = causeOf(text, status, exit.started);

  const words = exit.secrets
    .reduce((rest, secret) => rest.replaceAll(secret, "[key]"), text)
    .replace(/\b(sk-|AIza)[\w*.-]{8,}/g, "[key]")
    .replace(/\s+/g, " ")
    .trim();
  const said = `(${(failed ? words.slice(0, 400) : words.slice(-400)) || "it gave no reason"})`;
  const messages = {
    quota: `The usage limit or credit of ${cli} is used up ${said}. Wait for it to renew, or use another model.`,
    auth: `The login or key of ${cli} was refused ${said}. ${PROGRAMS[cli].logIn}`,
    context: `The prompt is too long for ${model} ${said}. Split the work, or use a model with a larger window.`,
    rejected: `${cli} could not run ${model} ${said}. Check the model's name, and that your account has it.`,
    outage: `The call to ${model} through ${cli} failed ${said}.`,
    setup: `${cli} did not run ${said}. Run \`tightship doctor\`. If ${cli} is old: ${installCommand(cli)}`,
  };
  const seconds = Number(WAIT.exec(text)?.[1]);
  return {
    error: new JobError(cause, messages[cause], seconds > 0 ? { retryAfterMs: seconds * 1000 } : {}),
    refused: failed !== undefined && (cause !== "outage" || status > 0 || BUSY.test(text) || UNREACHABLE.test(text)),
  };
}

function causeOf(text: string, status: number, started: boolean) {
  // Google calls its limit per minute a quota too, and then says how many seconds to wait.
  if (status === 402 || (QUOTA.test(text) && !WAIT.test(text))) return "quota";
  if (status === 401 || status === 403 || AUTH.test(text)) return "auth";
  if (status === 413 || CONTEXT.test(text)) return "context";
  if (status >= 500 || [408, 409, 429].includes(status) || BUSY.test(text) || UNREACHABLE.test(text)) return "outage";
  if (status > 0 || REJECTED.test(text)) return "rejected";
  return (started ? "outage" : "setup") satisfies FailureCause;
}
