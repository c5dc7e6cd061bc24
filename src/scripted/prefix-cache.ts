import { emptyPrefix, extend, type Prefix } from "./prefix-tree.ts";
import type { Block, CachePolicy } from "./protocol.ts";
import type { Tokenizer } from "./tokenizer.ts";

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;

interface CacheUse {
  cacheRead: number;
  cacheWrite: number;
  hourWrite: number;
  /** Stores and refreshes the entries. They exist only once the response has begun, so siblings sent at once all miss. */
  commit(): void;
}

export type PrefixCache = (blocks: Block[], policy: CachePolicy, tokenizer: Tokenizer) => CacheUse;

/** The prompt up to and including one block. */
interface Position {
  block: Block;
  prefix: Prefix;
  tokens: number;
}

export function createPrefixCache(now: () => number): PrefixCache {
  const root = emptyPrefix();
  const entries = new Map<Prefix, { usedAt: number; lifeMs: number }>();

  function isLive(prefix: Prefix): boolean {
    const entry = entries.get(prefix);
    return entry !== undefined && now() - entry.usedAt < entry.lifeMs;
  }

  function keep({ prefix, block }: Position, lifeMs = block.cacheMs ?? entries.get(prefix)?.lifeMs ?? 0): void {
    entries.set(prefix, { usedAt: now(), lifeMs });
  }

  function atBreakpoints(positions: Position[], policy: Extract<CachePolicy, { mode: "breakpoints" }>): CacheUse {
    const marks = positions.filter(({ block, tokens }) => block.cacheMs !== undefined && tokens >= policy.minimum);
    const hit = positions.findLast(({ block, prefix }) => policy.lookups.has(block) && isLive(prefix));
    const cacheRead = hit?.tokens ?? 0;
    const written = (mark: Position | undefined) => Math.max(0, (mark?.tokens ?? 0) - cacheRead);
    return {
      cacheRead,
      cacheWrite: written(marks.at(-1)),
      hourWrite: written(marks.findLast(({ block }) => block.cacheMs === HOUR_MS)),
      commit() {
        for (const position of hit ? [hit, ...marks] : marks) keep(position);
      },
    };
  }

  function automatic(
    positions: Position[],
    policy: Extract<CachePolicy, { mode: "automatic" }>,
    tokenizer: Tokenizer,
  ): CacheUse {
    const matched = positions.findLastIndex(({ prefix }) => isLive(prefix));
    let tokens = positions[matched]?.tokens ?? 0;
    // The match goes on into the first block that differs, as far as an earlier prompt's text did.
    const next = positions[matched + 1];
    if (next) {
      const siblings = [...(next.prefix.parent?.children.values() ?? [])].filter(isLive);
      tokens += tokenizer.countShared(
        next.block.text,
        siblings.map(({ last }) => last),
      );
    }
    return {
      cacheRead: tokens < policy.minimum ? 0 : tokens - (tokens % policy.step),
      cacheWrite: 0,
      hourWrite: 0,
      commit() {
        if ((positions.at(-1)?.tokens ?? 0) < policy.minimum) return;
        for (const position of positions) keep(position, policy.lifeMs);
      },
    };
  }

  return (blocks, policy, tokenizer) => {
    let prefix = extend(root, JSON.stringify(policy.scope));
    let tokens = 0;
    const positions = blocks.map((block) => {
      prefix = extend(extend(prefix, `${block.role} ${block.kind} ${block.id ?? ""}`), block.text);
      tokens += tokenizer.count(block.text);
      return { block, prefix, tokens };
    });
    return policy.mode === "breakpoints" ? atBreakpoints(positions, policy) : automatic(positions, policy, tokenizer);
  };
}
