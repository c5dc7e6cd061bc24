import { z } from "zod";
import { readFields } from "./fields.ts";
import { ask, look, type Order, run, type Topic, unclear, WORK_INTENTS } from "./order.ts";

const KEYS = {
  request_id: "line",
  intent: "line",
  action: "line",
  urgency: "line",
  scope: "line",
  artifacts: "list",
  params: "json",
} as const;
const INTENTS = [...WORK_INTENTS, "execute", "status", "cancel", "report"];
const paramsSchema = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));

const bare = (value: string) => value.toLowerCase().replace(/^[`"'“‘*]+|[`"'”’*.]+$/g, "");

/** Undefined if the text is no envelope. */
export function readEnvelope(text: string, topic?: Topic): Order | undefined {
  const { values, body } = readFields(text, KEYS);
  const intents = [...new Set([...(values.get("intent") ?? []), ...(values.get("action") ?? [])].map(bare))];
  const named = values.has("intent") || intents.some((intent) => INTENTS.includes(intent));
  // An answer to a role may well have a line that begins with "scope:".
  if (!named && !values.has("request_id") && (topic?.waitsFor || !values.has("scope"))) return undefined;
  const twice = ["request_id", "urgency", "scope", "params"].find((key) => new Set(values.get(key)).size > 1);
  if (twice || intents.length > 1) return unclear(`\`${twice ?? "intent"}:\` is given twice. Send it again with one.`);

  const one = (key: keyof typeof KEYS) => values.get(key)?.[0] ?? "";
  const [intent = "route"] = intents;
  const [id, scope] = [bare(one("request_id")) || undefined, one("scope")];
  const subject = id ?? (/^[a-z]-\w{6}$/.test(bare(scope)) ? bare(scope) : topic?.id);
  switch (intent) {
    case "status": {
      const at = (["sprint", "backlog", "goal"] as const).find((word) => word === bare(scope));
      return !id && at ? look(at) : look(subject ? "work" : "team", subject);
    }
    case "report":
      return look("report", subject);
    case "cancel":
      return subject ? run({ type: "cancel", id: subject }) : unclear("Say what to cancel, with `request_id: ID`.");
    case "execute":
      return readExecute(scope, one("params"));
  }
  const known = WORK_INTENTS.find((other) => other === intent);
  if (!known) return unclear(`That intent is not one of: ${INTENTS.join(", ")}.`);
  const artifacts = values.get("artifacts")?.join(", ");
  const detail = [body, artifacts && `Artifacts: ${artifacts}`, one("params") && `Parameters: ${one("params")}`];
  const [first, ...rest] = [scope, ...detail].filter(Boolean);
  if (id) return run({ type: "resume", id, answer: first && [first, ...rest].join("\n\n") });
  if (!first || !(scope || body)) return unclear("Say what is wanted, with `scope: TEXT`.");
  const urgent = ["high", "urgent", "critical", "asap"].includes(bare(one("urgency")));
  return ask(first, { intent: known, body: rest.join("\n\n"), urgent });
}

function readExecute(scope: string, json: string): Order {
  const parsed = paramsSchema.safeParse(parseJson(json || "{}") ?? parseJson(json.replace(/[“”]/g, '"')));
  if (!parsed.success) return unclear('`params:` must be a flat JSON object, such as `{"target": "api"}`.');
  const { action_name: name = scope, ...params } = parsed.data;
  return name ? run({ type: "execute", name, params }) : unclear("Name the action, with `scope: NAME`.");
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
