import type { Block, Protocol } from "../protocol.ts";
import { invalid } from "../refusal.ts";
import { isSeal } from "./ids.ts";
import { findUnpaired } from "./pairing.ts";
import { asSchema, schemasIn } from "./tool-schema.ts";

/** Google documents these for calls that no Gemini model made. */
const EXEMPT_SIGNATURES = ["skip_thought_signature_validator", "context_engineering_is_the_way_to_go"];
/** JSON Schema keywords that the OpenAPI subset of `parameters` lacks. `parametersJsonSchema` takes them. */
const NOT_OPENAPI = [
  "$schema",
  "$ref",
  "$defs",
  "additionalProperties",
  "const",
  "exclusiveMinimum",
  "exclusiveMaximum",
];

export function generationOf(model: string): number {
  return Number(/^gemini-(\d+)/.exec(model)?.[1] ?? 0);
}

export function checkDeclarations(
  declarations: { name: string; parameters?: unknown; parametersJsonSchema?: unknown }[],
) {
  for (const [index, { name, parameters, parametersJsonSchema }] of declarations.entries()) {
    const path = `tools[0].function_declarations[${index}]`;
    if (!/^[a-z_][\w.:-]{0,63}$/i.test(name)) throw invalid(`${path}.name: Invalid function name.`);
    const root = parameters ?? parametersJsonSchema;
    if (root && String(asSchema(root).type).toLowerCase() !== "object") {
      throw invalid(`${path}: functionDeclaration parameters schema should be of type OBJECT.`);
    }
    for (const { schema } of schemasIn(parameters)) {
      const unknown = NOT_OPENAPI.find((keyword) => keyword in schema);
      if (unknown) {
        throw invalid(
          `Invalid JSON payload received. Unknown name "${unknown}" at '${path}.parameters': Cannot find field.`,
        );
      }
      if (/^object$/i.test(String(schema.type)) && Object.keys(asSchema(schema.properties)).length === 0) {
        throw invalid(`${path}.parameters.properties: should be non-empty for OBJECT type`);
      }
    }
  }
}

export function checkThinking(model: string, config: { thinkingBudget?: number; thinkingLevel?: string }): void {
  const level = config.thinkingLevel?.toUpperCase();
  if (level && config.thinkingBudget !== undefined) {
    throw invalid("You can only set only one of thinking budget and thinking level.");
  }
  if (level && generationOf(model) === 2) throw invalid("Thinking level is not supported for this model.");
  if (level === "MINIMAL" && /-pro|^gemini-3\.8-flash$/.test(model)) {
    throw invalid("Thinking level MINIMAL is not supported for this model. Please retry with other thinking level.");
  }
  if (config.thinkingBudget === 0 && model.includes("-pro")) {
    throw invalid("Budget 0 is invalid. This model only works in thinking mode.");
  }
}

export function checkContents(model: string, blocks: Block[]): void {
  if (findUnpaired(blocks, "next_turn")) {
    throw invalid(
      "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.",
    );
  }
  if (blocks.some(({ signature }) => signature && !EXEMPT_SIGNATURES.includes(signature) && !isSeal(signature))) {
    throw invalid("Corrupted thought signature.");
  }
  if (generationOf(model) < 3) return;
  // Only the first call of each model message since the user's last text must be signed.
  const calls = blocks
    .slice(blocks.findLastIndex(({ role, kind }) => role === "user" && kind === "text") + 1)
    .filter(({ kind }) => kind === "call");
  const unsigned = calls.find(({ path, signature }, index) => !signature && path !== calls[index - 1]?.path);
  if (unsigned) {
    throw invalid(
      `Function call is missing a thought_signature in functionCall parts. Function call \`${unsigned.id}\`, in ${unsigned.path}.`,
    );
  }
}

const OVERLOADED: [string, string] = ["UNAVAILABLE", "The model is overloaded. Please try again later."];
const ERRORS: Record<number, [status: string, message: string]> = {
  401: ["UNAUTHENTICATED", "Request had invalid authentication credentials."],
  403: ["PERMISSION_DENIED", "The caller does not have permission."],
  404: ["NOT_FOUND", "Requested entity was not found."],
  // A limit for the minute and one for the day have the same words, and differ only in their details.
  429: ["RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details."],
  503: OVERLOADED,
  529: OVERLOADED,
};

/** Gemini gives the time to wait in the error's details, and sends no Retry-After header. */
export const googleError: Protocol["error"] = ({ reason }) => {
  const { kind, retryAfter } = reason;
  const byKind: Record<NonNullable<typeof kind>, [code: number, message?: string]> = {
    no_key: [
      403,
      "Method doesn't allow unregistered callers. Please use API Key or other form of API consumer identity to call this API.",
    ],
    quota: [429],
    context: [
      400,
      `The input token count (${reason.tokens}) exceeds the maximum number of tokens allowed (${reason.window}).`,
    ],
  };
  const [code, message = reason.message] = kind ? byKind[kind] : [reason.status];
  const [status, usual] =
    ERRORS[code] ??
    (code < 500
      ? ["INVALID_ARGUMENT", "Request contains an invalid argument."]
      : ["INTERNAL", "An internal error has occurred."]);
  const detail = (type: string, fields: object) => ({ "@type": `type.googleapis.com/google.rpc.${type}`, ...fields });
  const violation = {
    quotaMetric: "generativelanguage.googleapis.com/generate_requests_per_model",
    quotaId: `GenerateRequestsPer${kind === "quota" ? "Day" : "Minute"}PerProjectPerModel`,
  };
  const details = [
    ...(code === 429 ? [detail("QuotaFailure", { violations: [violation] })] : []),
    ...(retryAfter === undefined ? [] : [detail("RetryInfo", { retryDelay: `${retryAfter}s` })]),
  ];
  return {
    status: code,
    body: { error: { code, message: message ?? usual, status, ...(details.length > 0 && { details }) } },
  };
};
