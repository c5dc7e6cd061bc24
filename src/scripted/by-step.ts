import type { Answer, Script } from "./script.ts";

/**
 * A script from a table of step names to their turns. It holds no state, so a step that is killed and resumed gets the
 * same answers. A step's last answer repeats when its turns run out.
 */
export function byStep(table: Record<string, Answer[] | Script>): Script {
  const steps = new Map(Object.entries(table));
  return (call) => {
    if (call.step === undefined) throw new Error("the call has no x-tightship-step header");
    const turns = steps.get(call.step);
    if (typeof turns === "function") return turns(call);
    const answer = turns?.[call.turn] ?? turns?.at(-1);
    if (!answer)
      throw new Error(`it has no answer for the step ${call.step}, only for: ${[...steps.keys()].join(", ")}`);
    return answer;
  };
}

export function tool(name: string, input: unknown = {}): Answer {
  return { tools: [{ name, input }] };
}

export function submit(fields: Record<string, unknown> = {}): Answer {
  return tool("submit", { summary: "Done.", outcome: "advance", ...fields });
}
