import { inputTokens } from "../../cost/usage.ts";
import { chunksOf } from "../output.ts";
import { type Part, type Protocol, type Reply, typedEvent } from "../protocol.ts";
import { requireKey } from "../refusal.ts";
import { newId, newSeal } from "./ids.ts";
import { cachePolicy, hasBreakpoints } from "./openai-prompt.ts";
import {
  blocksOf,
  checkRequest,
  type Item,
  type ResponsesTool,
  requestSchema,
  toolsOf,
} from "./openai-responses-request.ts";
import { openAiError } from "./openai-rules.ts";

/** OpenAI's Responses API. It keeps the items of responses made with `store`, which later requests refer to by id. */
export function createOpenAiResponses(): Protocol {
  const stored = new Map<unknown, Item>();
  const resolve = (item: Item) =>
    item.type === "item_reference" || (item.type === "reasoning" && !item.encrypted_content)
      ? (stored.get(item.id) ?? item)
      : item;

  return {
    name: "openai-responses",
    route: /^\/v1\/responses$/,
    error: openAiError,
    read(body, { headers }) {
      const parsed = requestSchema.parse(body);
      const request = { ...parsed, input: parsed.input.map(resolve) };
      const { model } = request;
      const blocks = blocksOf(request);
      const tools = toolsOf(request);

      function whole({ parts, stop, usage }: Reply) {
        const output = parts.map((part) => itemOf(part, tools));
        if (request.store) for (const item of output) stored.set(item.id, item);
        return {
          id: newId("resp_"),
          object: "response",
          created_at: Math.floor(Date.now() / 1000),
          model,
          status: stop === "limit" ? "incomplete" : "completed",
          error: null,
          incomplete_details: stop === "limit" ? { reason: "max_output_tokens" } : null,
          output,
          usage: {
            input_tokens: inputTokens(usage),
            input_tokens_details: {
              cached_tokens: usage.cacheRead,
              ...(hasBreakpoints(model) && { cache_write_tokens: usage.cacheWrite }),
            },
            output_tokens: usage.output,
            output_tokens_details: { reasoning_tokens: usage.reasoning },
            total_tokens: inputTokens(usage) + usage.output,
          },
        };
      }

      return {
        model,
        blocks,
        tools: tools.map(({ name }) => name),
        maxOutputTokens: request.max_output_tokens ?? undefined,
        streams: request.stream,
        cache: cachePolicy(request, request.reasoning?.effort, blocks),
        accept() {
          requireKey(headers.authorization);
          checkRequest(request, blocks);
          return blocks;
        },
        whole,
        *events(reply) {
          let sequence = 0;
          const event = (type: string, fields: object) =>
            typedEvent(`response.${type}`, { sequence_number: sequence++, ...fields });
          const response = whole(reply);
          const opening = { ...response, status: "in_progress", incomplete_details: null, output: [], usage: null };
          yield event("created", { response: opening });
          yield event("in_progress", { response: opening });
          for (const [output_index, item] of response.output.entries()) {
            const { stream, field, empty, inner } = STREAMED[item.type];
            const text = reply.parts[output_index]?.text ?? "";
            const at = { item_id: item.id, output_index, ...inner?.index };
            yield event("output_item.added", { output_index, item: { ...item, ...empty } });
            if (inner) yield event(`${inner.stream}.added`, { ...at, part: inner.part("") });
            for (const delta of chunksOf(text)) yield event(`${stream}.delta`, { ...at, delta });
            if (reply.stop === "broken") return;
            yield event(`${stream}.done`, { ...at, [field]: text });
            if (inner) yield event(`${inner.stream}.done`, { ...at, part: inner.part(text) });
            yield event("output_item.done", { output_index, item });
          }
          yield event(response.status, { response });
        },
      };
    },
  };
}

const summaryPart = (text: string) => ({ type: "summary_text", text });
const textPart = (text: string) => ({ type: "output_text", text, annotations: [] });
const status = "in_progress";

/** How each type of item is streamed: its events' name, the item as it opens, and the part inside it. */
const STREAMED = {
  reasoning: {
    stream: "reasoning_summary_text",
    field: "text",
    empty: { summary: [] },
    inner: { stream: "reasoning_summary_part", index: { summary_index: 0 }, part: summaryPart },
  },
  message: {
    stream: "output_text",
    field: "text",
    empty: { content: [], status },
    inner: { stream: "content_part", index: { content_index: 0 }, part: textPart },
  },
  function_call: {
    stream: "function_call_arguments",
    field: "arguments",
    empty: { arguments: "", status },
    inner: null,
  },
  custom_tool_call: { stream: "custom_tool_call_input", field: "input", empty: { input: "", status }, inner: null },
};

function itemOf(part: Part, tools: ResponsesTool[]): Item & { type: keyof typeof STREAMED } {
  switch (part.kind) {
    case "reasoning":
      return { type: "reasoning", id: newId("rs_"), summary: [summaryPart(part.text)], encrypted_content: newSeal() };
    case "text":
      return {
        type: "message",
        id: newId("msg_"),
        role: "assistant",
        status: "completed",
        content: [textPart(part.text)],
      };
    case "call": {
      const { isCustom, namespace } = tools.find(({ name }) => name === part.name) ?? {};
      const call = {
        call_id: newId("call_"),
        name: part.name,
        namespace,
        status: part.whole ? "completed" : "incomplete",
      };
      return isCustom
        ? { type: "custom_tool_call", id: newId("ctc_"), ...call, input: part.text }
        : { type: "function_call", id: newId("fc_"), ...call, arguments: part.text };
    }
  }
}
