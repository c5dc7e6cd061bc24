import type { Model } from "../../cost/model.ts";
import { contextWindow } from "../../cost/prices.ts";
import { JobError } from "../../workflow/failure.ts";
import type { Effort } from "../../workflow/vocabulary.ts";
import type { AgentHost, CallFacts, CallOutcome } from "../agent.ts";
import { callFailure, declined, statusOf } from "./call-failure.ts";
import type { Dialect } from "./dialects/dialect.ts";
import { loadDialect } from "./dialects/load.ts";
import { endpointOf } from "./providers.ts";
import { type Reply, readReply } from "./reply.ts";
import type { Message, ToolDefinition } from "./sdk.ts";
import { openTransport } from "./transport.ts";

const OUTPUT_LIMITS: Record<Effort, number> = {
  none: 16_000,
  minimal: 16_000,
  low: 16_000,
  medium: 16_000,
  high: 32_000,
  xhigh: 48_000,
};

/** What a provider adds to a prompt unseen, such as Anthropic's instructions for tools. */
const PREAMBLE_TOKENS = 1000;

interface Call {
  purpose: CallFacts["purpose"];
  prompt: Message[];
  tools: ToolDefinition[];
  /** An upper bound. */
  inputTokens: number;
  cacheKey?: string;
  /** What to journal in the transaction that settles the call. */
  entries?(reply: Reply): unknown[];
}

/** One model, as one step calls it. */
export interface Client {
  dialect: Dialect;
  window: number;
  outputLimit: number;
  /** Reserves, streams and settles one call. It is never sent twice. */
  call(call: Call): Promise<Reply>;
}

export async function openClient(options: {
  model: Model;
  step: string;
  work: string;
  maxOutputTokens: number | undefined;
  host: AgentHost;
}): Promise<Client> {
  const { model, step, work, host } = options;
  const { config, budget, signal } = host;
  const endpoint = endpointOf(model, config, host.env);
  const dialect = await loadDialect(endpoint.protocol, model.name);
  const window = contextWindow(model, config);
  const outputLimit = Math.min(
    options.maxOutputTokens ?? config.limits.output_tokens ?? OUTPUT_LIMITS[model.effort],
    config.limits.output_tokens ?? Number.POSITIVE_INFINITY,
    dialect.mostOutput ?? Number.POSITIVE_INFINITY,
    Math.ceil(window / 4),
  );
  const temperature = dialect.temperature === "never" ? undefined : config.temperature;
  const effort = temperature !== undefined && dialect.temperature === "without_reasoning" ? "none" : model.effort;

  async function call({ purpose, prompt, tools, inputTokens, cacheKey, entries }: Call): Promise<Reply> {
    signal.throwIfAborted();
    const search = tools.some((tool) => tool.type === "provider") ? dialect.search : undefined;
    const reservation = await budget.reserve({
      model,
      purpose,
      tools: tools.map((tool) => tool.name),
      inputTokens: inputTokens + PREAMBLE_TOKENS,
      maxOutputTokens: outputLimit,
      ...(search && { feeUsd: search.feeUsd(search.most) }),
    });

    const abandon = new AbortController();
    const { idle_seconds } = config.limits;
    const transport = openTransport({ idleMs: idle_seconds * 1000, signal: AbortSignal.any([signal, abandon.signal]) });
    let accepted = false;
    let responding = false;
    let reply: Reply;
    try {
      const { stream } = await dialect
        .connect({ baseURL: endpoint.baseUrl, apiKey: endpoint.key?.value, fetch: transport.fetch })
        .doStream({
          prompt,
          tools: dialect.compilesSchemas ? tools.map(unbounded) : tools,
          temperature,
          headers: { "x-tightship-step": step, "x-tightship-work": work },
          ...dialect.settings({
            effort,
            outputLimit: Math.min(outputLimit, reservation.maxOutputTokens),
            cacheKey,
            searches: search !== undefined,
          }),
        });
      accepted = true;
      reply = await readReply(stream, (activity) => {
        responding = true;
        host.report(activity);
      });
    } catch (error) {
      const status = statusOf(error);
      // OpenAI and gateways open their stream before the call is admitted, so a refusal can be one of its events.
      const refusedInStream = !responding && status >= 400 && (status < 500 || dialect.refusesInStream);
      const refused = accepted ? refusedInStream : status >= 300;
      const mayBeBilled = transport.sent && !transport.gotPage && !refused;
      abandon.abort();
      await budget.settle(reservation, { kind: mayBeBilled ? "unmeasured" : "rejected" });
      signal.throwIfAborted();
      if (transport.gotPage) {
        throw new JobError("rejected", `The call to ${model.id} was answered by a web page. Check the base URL.`);
      }
      throw callFailure(transport.idled ? new Error(`silent for ${idle_seconds} s`) : error, {
        model: model.id,
        endpoint,
      });
    }

    const toolsCalled = reply.parts.flatMap((part) => (part.type === "tool-call" ? part.toolName : []));
    if (search && reply.searches > 0) toolsCalled.push(search.tool.name);
    const outcome: CallOutcome = reply.usage
      ? { kind: "measured", usage: reply.usage, toolsCalled, ...(search && { feeUsd: search.feeUsd(reply.searches) }) }
      : { kind: "unmeasured" };
    if (reply.ended === "refused") {
      await budget.settle(reservation, outcome);
      throw declined(model.id, `(${reply.reason})`);
    }
    await budget.settle(reservation, outcome, ...(entries?.(reply) ?? []));
    return reply;
  }

  return { dialect, window, outputLimit, call };
}

/** The tool without the most that its texts and lists may hold. */
function unbounded(tool: ToolDefinition): ToolDefinition {
  const isBound = (key: string, value: unknown) => /^max(Length|Items)$/.test(key) && typeof value === "number";
  return JSON.parse(JSON.stringify(tool, (key, value) => (isBound(key, value) ? undefined : value)));
}
