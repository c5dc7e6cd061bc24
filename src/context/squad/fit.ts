import { sizeOf } from "../tokens.ts";

/** A tenth over the likely count, so that a stated limit also holds for a real tokenizer. */
export function tokensIn(text: string): number {
  return Math.ceil(sizeOf(text).likely * 1.1);
}

/** The most of a text that fits in `tokens`, or "". `cut` renders it within a number of characters. */
export function fit(length: number, tokens: number, cut: (characters: number) => string): string {
  for (let characters = Math.min(length, tokens * 12); characters >= 20;) {
    const text = cut(characters);
    const size = tokensIn(text);
    if (size <= tokens) return text;
    characters = Math.floor(Math.min(characters, text.length) * Math.min(tokens / size, 0.95));
  }
  return "";
}
