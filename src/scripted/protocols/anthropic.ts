import { chunksOf, inputOf } from "../output.ts";
import { type Part, type Protocol, type Reply, type ServerEvent, typedEvent } from "../protocol.ts";
import { invalid, requireKey } from "../refusal.ts";
import { traitsOf } from "./anthropic-models.ts";
import { blocksOf, requestSchema } from "./anthropic-request.ts";
import { anthropicError, checkRequest } from "./anthropic-rules.ts";
import { checkThinking } from "./anthropic-thinking.ts";
import { newId } from "./ids.ts";

const STOP_REASONS = { end: "end_turn", calls: "tool_use", limit: "max_tokens", broken: null };
const LOOK_BACK_BLOCKS = 20;

/** Anthropic's Messages API. */
export const anthropic: Protocol = {
  name: "anthropic",
  route: /^\/v1\/messages(\/count_tokens)?$/,
  error: anthropicError,
  read(body, { url, headers }) {
    const request = requestSchema.parse(body);
    const { model, thinking } = request;
    const blocks = blocksOf(request);
    const onlyCounts = url.pathname.endsWith("/count_tokens");
    let checked: ReturnType<typeof checkThinking> | undefined;
    const thoughts = () => (checked ??= checkThinking(request, blocks));

    function whole(reply: Reply) {
      const dropped = thoughts().dropped.map(({ path }) => ({
        type: "thinking_dropped",
        path,
        reason: "prefix_binding_mismatch",
      }));
      return {
        id: newId("msg_"),
        type: "message",
        role: "assistant",
        model,
        content: reply.parts.map((part) => contentOf(part, thoughts().signNext)),
        stop_reason: STOP_REASONS[reply.stop],
        stop_sequence: null,
        usage: usageOf(reply),
        ...(dropped.length > 0 && { input_transformations: dropped }),
      };
    }

    return {
      model,
      blocks,
      tools: request.tools.map(({ name }) => name),
      maxOutputTokens: request.max_tokens,
      streams: request.stream,
      cache: {
        mode: "breakpoints",
        scope: ["anthropic", model, thinking?.type, thinking?.budget_tokens, request.output_config?.effort],
        minimum: traitsOf(model).cacheMinimum,
        lookups: new Set(
          blocks.flatMap(({ cacheMs }, index) =>
            cacheMs ? blocks.slice(Math.max(0, index + 1 - LOOK_BACK_BLOCKS), index + 1) : [],
          ),
        ),
      },
      accept() {
        requireKey(headers["x-api-key"], headers.authorization);
        if (!headers["anthropic-version"]) throw invalid("anthropic-version: header is required");
        if (!onlyCounts && request.max_tokens === undefined) throw invalid("max_tokens: Field required");
        if (thinking?.block_binding && !headers["anthropic-beta"]?.includes("thinking-binding-controls")) {
          throw invalid(`thinking.${thinking.type}.block_binding: Extra inputs are not permitted`);
        }
        checkRequest(request, blocks);
        return thoughts().kept;
      },
      count: onlyCounts ? (tokens) => ({ input_tokens: tokens }) : undefined,
      whole,
      *events(reply) {
        const { content, stop_reason, usage, ...message } = whole(reply);
        const opening = { ...usage, output_tokens: Math.min(1, usage.output_tokens) };
        yield typedEvent("message_start", { message: { ...message, content: [], stop_reason: null, usage: opening } });
        yield typedEvent("ping");
        for (const [index, block] of content.entries()) {
          yield* blockEvents(index, block, reply.parts[index]?.text ?? "");
          if (reply.stop === "broken") return;
          if (block.type === "thinking") {
            yield typedEvent("content_block_delta", {
              index,
              delta: { type: "signature_delta", signature: block.signature },
            });
          }
          yield typedEvent("content_block_stop", { index });
        }
        yield typedEvent("message_delta", { delta: { stop_reason, stop_sequence: null }, usage });
        yield typedEvent("message_stop");
      },
    };
  },
};

function contentOf(part: Part, sign: (text: string) => string) {
  switch (part.kind) {
    case "reasoning":
      return { type: "thinking" as const, thinking: part.text, signature: sign(part.text) };
    case "text":
      return { type: "text" as const, text: part.text };
    case "call":
      return { type: "tool_use" as const, id: newId("toolu_"), name: part.name, input: inputOf(part) };
  }
}

const STREAMED = {
  thinking: { empty: { thinking: "", signature: "" }, type: "thinking_delta", field: "thinking" },
  text: { empty: { text: "" }, type: "text_delta", field: "text" },
  tool_use: { empty: { input: {} }, type: "input_json_delta", field: "partial_json" },
};

function* blockEvents(index: number, block: ReturnType<typeof contentOf>, text: string): Generator<ServerEvent> {
  const { empty, type, field } = STREAMED[block.type];
  yield typedEvent("content_block_start", { index, content_block: { ...block, ...empty } });
  for (const chunk of chunksOf(text))
    yield typedEvent("content_block_delta", { index, delta: { type, [field]: chunk } });
}

/** Cached tokens are outside the input count. */
function usageOf({ usage, hourWrite }: Reply) {
  return {
    input_tokens: usage.input,
    cache_creation_input_tokens: usage.cacheWrite,
    cache_read_input_tokens: usage.cacheRead,
    cache_creation: { ephemeral_5m_input_tokens: usage.cacheWrite - hourWrite, ephemeral_1h_input_tokens: hourWrite },
    output_tokens: usage.output,
    output_tokens_details: { thinking_tokens: usage.reasoning },
  };
}
