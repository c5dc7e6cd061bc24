/**
 * Token counts without a tokenizer. A real one costs 114 ms and 65 MB to load, and is exact for one provider only.
 */
export interface Size {
  /** What a tokenizer is likely to count. For decisions that a wrong guess makes only a little dearer. */
  likely: number;
  /** What no tokenizer should pass. For reservations. */
  most: number;
}

const PIECES = /([A-Z]?[a-z]+)|( +)|([\x80-\uffff]+)|[^A-Za-z \x80-\uffff]+|[A-Z]/g;
const THIRD_CONSONANT = /(?<=[^aeiou]{2})[^aeiou]/gi;

/**
 * A token is at least a byte, so everything counts by its bytes except the two things that every tokenizer packs:
 * spaces, and lower-case words. A word counts two letters to a token, and more as it gets harder to pronounce.
 */
export function sizeOf(text: string): Size {
  let ascii = 0;
  let otherBytes = 0;
  for (const { 0: piece, 1: word, 2: spaces, 3: other, index } of text.matchAll(PIECES)) {
    if (word) {
      ascii += Math.min(word.length, Math.ceil(word.length / 2) + (word.match(THIRD_CONSONANT)?.length ?? 0));
    } else if (spaces) {
      const joinsWord = /[a-z]/i.test(text.charAt(index + spaces.length));
      ascii += Math.ceil((spaces.length - 1) / 4) + (joinsWord ? 0 : 1);
    } else if (other) {
      otherBytes += new TextEncoder().encode(other).length;
    } else {
      ascii += piece.length;
    }
  }
  return { likely: Math.ceil(ascii / 2 + otherBytes / 3), most: ascii + otherBytes };
}

export function exactly(tokens: number): Size {
  return { likely: tokens, most: tokens };
}

export function totalSize(sizes: readonly Size[]): Size {
  return sizes.reduce((sum, size) => ({ likely: sum.likely + size.likely, most: sum.most + size.most }), exactly(0));
}
