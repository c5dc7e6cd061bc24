import type { Protocol } from "../protocol.ts";
import { invalid, retryAfterHeader } from "../refusal.ts";
import { asSchema, isOpenObject, isUnion, schemasIn } from "./tool-schema.ts";

export interface Tool {
  name: string;
  schema: unknown;
  strict: boolean | null | undefined;
}

export function checkTools(tools: Tool[]): void {
  for (const tool of tools) {
    if (tool.schema === undefined) continue;
    if (!/^[\w-]+$/.test(tool.name)) {
      throw invalid(
        `Invalid tool name '${tool.name}': string does not match pattern '^[a-zA-Z0-9_-]+$'.`,
        "invalid_value",
      );
    }
    const [problem] = schemaProblems(tool);
    if (problem) throw invalid(`Invalid schema for function '${tool.name}': ${problem}`, "invalid_function_parameters");
  }
}

function* schemaProblems({ schema: root, strict }: Tool): Generator<string> {
  if (asSchema(root).type !== "object" || isUnion(root)) {
    yield "schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level.";
  }
  for (const { schema, path } of schemasIn(root)) {
    const context = `In context=(${path.map((key) => `'${key}'`).join(", ")}),`;
    if (schema.type === "array" && !schema.items) yield `${context} array schema missing items.`;
    if (!strict) continue;
    if (schema.oneOf) yield `${context} 'oneOf' is not permitted.`;
    if (isOpenObject(schema)) yield `${context} 'additionalProperties' is required to be supplied and to be false.`;
    const required = Object.values(asSchema(schema.required));
    const missing = Object.keys(asSchema(schema.properties)).find((key) => !required.includes(key));
    if (missing) {
      yield `${context} 'required' is required to be supplied and to be an array including every key in properties. Missing '${missing}'.`;
    }
  }
}

type Shape = [type: string, code: string | null, message: string];
const INVALID = "invalid_request_error";
const OVERLOADED: Shape = [
  "server_error",
  "server_is_overloaded",
  "The engine is currently overloaded, please try again later.",
];
const ERRORS: Record<number, Shape> = {
  401: [INVALID, "invalid_api_key", "Incorrect API key provided."],
  404: [INVALID, "model_not_found", "The model does not exist or you do not have access to it."],
  429: ["tokens", "rate_limit_exceeded", "Rate limit reached on tokens per min (TPM)."],
  503: OVERLOADED,
  529: OVERLOADED,
};

export const openAiError: Protocol["error"] = (refusal) => {
  const { reason } = refusal;
  const byKind: Record<NonNullable<typeof reason.kind>, [status: number, ...Shape]> = {
    no_key: [401, INVALID, null, "Missing bearer or basic authentication in header"],
    quota: [
      429,
      "insufficient_quota",
      "insufficient_quota",
      "You exceeded your current quota, please check your plan and billing details.",
    ],
    context: [
      400,
      INVALID,
      "context_length_exceeded",
      `Your input exceeds the context window of this model. This model's maximum context length is ${reason.window} tokens. However, your messages resulted in ${reason.tokens} tokens.`,
    ],
  };
  const usual: Shape =
    reason.status < 500
      ? [INVALID, null, "Invalid request."]
      : ["server_error", null, "The server had an error while processing your request."];
  const [status, type, code, message] = reason.kind
    ? byKind[reason.kind]
    : ([reason.status, ...(ERRORS[reason.status] ?? usual)] as const);
  const error = {
    message: reason.message ?? message,
    type,
    param: null,
    code: reason.message ? (reason.code ?? null) : code,
  };
  return { status, headers: retryAfterHeader(refusal), body: { error } };
};
