export interface Tokenizer {
  count(text: string): number;
  /** The start of `text`, at most this many tokens long. */
  head(text: string, tokens: number): string;
}

const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

/** o200k, which takes 65 MB, so it is loaded on demand. Counts are remembered, since each call resends the history. */
export async function loadTokenizer(): Promise<Tokenizer> {
  const { countTokens, encode, decode } = await import("gpt-tokenizer/encoding/o200k_base");
  const counts = new Map<string, number>();
  return {
    count(text) {
      const count = counts.get(text) ?? countTokens(text, AS_PLAIN_TEXT);
      counts.set(text, count);
      return count;
    },
    // A token may end inside a character.
    head: (text, tokens) => decode(encode(text, AS_PLAIN_TEXT).slice(0, tokens)).replace(/\uFFFD+$/, ""),
  };
}
