import { createHash } from "node:crypto";
import { JobError } from "../../workflow/failure.ts";
import type { AgentHost, AgentTask } from "../agent.ts";
import type { CliEvent, UsageEvent } from "./events.ts";
import { type createMeter, totalTokens } from "./meter.ts";
import type { Entry } from "./session.ts";
import { CHANGE_FILES } from "./tools.ts";

const MODEL_OUTPUT: CliEvent["type"][] = ["responding", "text", "tool", "usage"];
const REPEATS = { within: 20, stop: 5 };

type Event<Type> = Extract<CliEvent, { type: Type }>;

/** What one process's events have said so far. */
interface Seen {
  calls: number;
  /** Whether a model call may be under way, of which no usage has come. */
  calling: boolean;
  answer?: Event<"answer">;
  failed?: Event<"failed">;
  totals?: Event<"totals">;
  /** The cap or limit that has been reached. */
  limit?: unknown;
}

/** Acts on one process's events, in order: shows them, bills them, and stops the process at a cap or limit. */
export function watch(o: {
  task: AgentTask<unknown>;
  host: AgentHost;
  meter: ReturnType<typeof createMeter>;
  /** The job's calls before this process. */
  earlierCalls: number;
  append(entry: Entry): Promise<void>;
  filesMayHaveChanged(): void;
  stop(reason: unknown): void;
}) {
  const { task, host } = o;
  const seen: Seen = { calls: 0, calling: false };
  const open = new Map<string, Event<"tool">>();
  let toolsCalled: string[] = [];
  let responded = false;
  let recent: string[] = [];

  async function bill(call: UsageEvent) {
    const tools = call.tools ?? toolsCalled;
    // A reply with no tool call is the answer. It is paid for, so the CLI may still hand it over.
    const goesOn = tools.length > 0 || seen.limit !== undefined;
    toolsCalled = [];
    seen.calling = false;
    seen.calls += 1;
    await o.meter.record(call, tools);
    await host.budget.check(task.model).catch((error) => {
      seen.limit ??= error;
    });
    const calls = o.earlierCalls + seen.calls;
    if (calls >= host.config.limits.calls_per_step) {
      const message = `The step made ${calls} model calls without a result (limits.calls_per_step).`;
      seen.limit ??= new JobError("call_limit", message);
    }
    if (goesOn) stopAtLimit();
    await o.append({ cli: "call", tokens: totalTokens(call.usage) });
  }

  function finish({ id, output }: Event<"tool_done">) {
    const call = open.get(id);
    if (!call) return;
    open.delete(id);
    seen.calling = open.size === 0;
    const edits = CHANGE_FILES.includes(call.tool);
    if (edits || call.tool === "bash") o.filesMayHaveChanged();
    const digest = createHash("sha256").update(JSON.stringify([call.tool, call.input, output]));
    const signature = digest.digest("base64");
    // After a new edit, running a command again is no repetition.
    recent = edits && !recent.includes(signature) ? [signature] : [...recent, signature].slice(-REPEATS.within);
    if (recent.filter((other) => other === signature).length >= REPEATS.stop) {
      const message = `The model made the same \`${call.tool}\` call ${REPEATS.stop} times, with the same result.`;
      seen.limit ??= new JobError("call_limit", message);
    }
    stopAtLimit();
  }

  function stopAtLimit() {
    if (seen.limit !== undefined) o.stop(seen.limit);
  }

  async function handle(event: CliEvent): Promise<void> {
    if (!responded && MODEL_OUTPUT.includes(event.type)) {
      responded = true;
      host.report({ type: "responding" });
    }
    switch (event.type) {
      case "session":
        seen.calling = true;
        return o.append({ cli: "session", id: event.id });
      case "responding":
        seen.calling = true;
        return stopAtLimit();
      case "text":
        return host.report(event);
      case "tool":
        open.set(event.id, event);
        toolsCalled.push(event.tool);
        host.report({ type: "tool", tool: event.tool, target: event.target.replaceAll(`${host.worktree?.dir}/`, "") });
        return stopAtLimit();
      case "tool_done":
        return finish(event);
      case "usage":
        return bill(event);
      case "totals":
        seen.totals = event;
        return;
      case "answer":
        seen.answer = event;
        return;
      case "failed":
        seen.failed ??= event;
        return;
    }
  }

  return { seen, handle };
}
