import type { AgentTask } from "../agent.ts";
import type { Run } from "./adapter.ts";
import { writeScratch } from "./scratch.ts";
import type { Progress } from "./session.ts";
import { usesFiles } from "./tools.ts";

/** What the CLIs' own system prompts, which ours replaces, say about using their tools well. */
const GUIDANCE = {
  read: "The current folder is the repository, and is read-only. Search before you read, and read long files in parts.",
  write:
    "The current folder is the repository. Search before you read, and read long files in parts. Change files with " +
    "your editing tools, in small edits, and check that a library is in the project before you use it. Keep commands " +
    "non-interactive, put temporary files in $TMPDIR, and leave changes that you did not make. Go on until the work is done.",
};

const INTERRUPTED =
  "This step was interrupted. Your last edit or command may not have taken effect, so check the files. Then finish " +
  "the step and submit your result.";

const BEGUN = "An earlier attempt at this step was cut short. The files hold its changes, so check them first.";

/** Writes the system prompt to a file, and returns its path. `own` tells the model how to submit on this CLI. */
export function writeSystemPrompt({ task, host }: Run, own: string): Promise<string> {
  return writeScratch(host, "system.md", paragraphs(task.prompt.system, usesFiles(task) && GUIDANCE[task.access], own));
}

/** What to say next, and in which session. `problems` are those of the job's newest answer. */
export function nextPrompt(o: {
  task: Pick<AgentTask<unknown>, "job" | "prompt">;
  progress: Progress;
  terms: string;
  maxTokens: number;
  problems: string[] | undefined;
}): Pick<Run, "input" | "resume"> {
  const { job, prompt } = o.task;
  const { session, tree } = o.progress;
  if (session?.terms === o.terms && session.job !== undefined) {
    if (session.job === job) return { resume: session.id, input: o.problems ? repair(o.problems) : INTERRUPTED };
    if (prompt.followUp !== undefined && session.tokens <= o.maxTokens) {
      return { resume: session.id, input: prompt.followUp };
    }
  }
  return { resume: undefined, input: paragraphs(prompt.shared, prompt.own, tree !== undefined && BEGUN) };
}

function repair(problems: string[]): string {
  return `Your result was not accepted:\n${problems.map((problem) => `- ${problem}\n`).join("")}Submit it again, whole.`;
}

function paragraphs(...parts: (string | false)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
