export interface Tokenizer {
  count(text: string): number;
  /** How many tokens at the start of `text` also start one of the others. */
  countShared(text: string, others: string[]): number;
  /** The start of `text`, at most this many tokens long. */
  head(text: string, tokens: number): string;
}

const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

/** o200k, which takes 65 MB, so it is loaded on demand. Counts are remembered, since each call resends the history. */
export async function loadTokenizer(): Promise<Tokenizer> {
  const { countTokens, encode, decode } = await import("gpt-tokenizer/encoding/o200k_base");
  const counts = new Map<string, number>();
  return {
    count: (text) => counts.getOrInsertComputed(text, () => countTokens(text, AS_PLAIN_TEXT)),
    countShared(text, others) {
      const length = others.reduce((most, other) => Math.max(most, sharedLength(text, other)), 0);
      return length && sharedLength(encode(text.slice(0, length), AS_PLAIN_TEXT), encode(text, AS_PLAIN_TEXT));
    },
    // A token may end inside a character.
    head: (text, tokens) => decode(encode(text, AS_PLAIN_TEXT).slice(0, tokens)).replace(/\uFFFD+$/, ""),
  };
}

function sharedLength<Item>(a: ArrayLike<Item>, b: ArrayLike<Item>): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
