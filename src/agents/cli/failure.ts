import { stripVTControlCharacters } from "node:util";
import type { Cli } from "../../cost/model.ts";
import { JobError } from "../../workflow/failure.ts";
import { quotable } from "../error-words.ts";
import { installCommand, PROGRAMS } from "./programs.ts";
import type { Exit } from "./run-process.ts";
import { readError } from "./wording.ts";

const STATUS = /(?:status:?|API Error:|"code":|"status":) ?([45]\d\d)\b/i;
/** gemini names the status only in the error object that it dumps to standard error. */
const DUMPED_STATUS = /^ +(?:status|code): ([45]\d\d),?$/m;
const NOISE = /^(YOLO mode|WARNING: proceeding|Warning: (Basic terminal|256-color)| +at ).*$/gm;

/** Why a CLI ended with no answer. A last call that was `refused` never ran, and so cost nothing. */
export function cliFailure(o: {
  cli: Cli;
  model: string;
  exit: Exit;
  failed: { message: string; status?: number } | undefined;
}): { error: JobError; lastCall: "refused" | "declined" | "broken_off" } {
  const { cli, model, exit, failed } = o;
  const text = stripVTControlCharacters(failed?.message ?? exit.stderr.replace(NOISE, "").slice(-1000));
  const status = failed?.status ?? Number((STATUS.exec(text) ?? DUMPED_STATUS.exec(exit.stderr))?.[1] ?? 0);
  const { cause: known, waitMs } = readError(text, status);
  const cause = known ?? (exit.started ? "outage" : "setup");

  const words = quotable(text, exit.secrets);
  const said = `(${(failed ? words.slice(0, 400) : words.slice(-400)) || "it gave no reason"})`;
  const messages = {
    quota: `The usage limit or credit of ${cli} is used up ${said}. Wait for it to renew, or use another model.`,
    auth: `The login or key of ${cli} was refused ${said}. ${PROGRAMS[cli].logIn}`,
    context: `The prompt is too long for ${model} ${said}. Split the work, or use a model with a larger window.`,
    rejected: `${cli} could not run ${model} ${said}. Check the model's name, and that your account has it.`,
    declined: `${model} declined to answer ${said}. Reword the request, or use another model.`,
    outage: `The call to ${model} through ${cli} failed ${said}.`,
    setup: `${cli} did not run ${said}. Run \`tightship doctor\`. If ${cli} is old: ${installCommand(cli)}`,
  };
  // codex refuses an overlong prompt itself, with no event.
  const refused = failed ? known !== undefined : known === "context";
  return {
    error: new JobError(cause === "declined" ? "rejected" : cause, messages[cause], { retryAfterMs: waitMs }),
    lastCall: cause === "declined" ? cause : refused ? "refused" : "broken_off",
  };
}
