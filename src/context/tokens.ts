/**
 * Token counts without a tokenizer. A real one costs 114 ms and 65 MB to load, and is exact for one provider only.
 */
export interface Size {
  /** What a tokenizer is likely to count. For decisions that a wrong guess makes only a little dearer. */
  likely: number;
  /** What no tokenizer should pass. For reservations. */
  most: number;
}

const PIECES = /([A-Z]?[a-z]+)|( +)|([\x80-\uffff]+)|[^A-Za-z \x80-\uffff]+|[A-Z]+(?![a-z])/g;
/** A rare letter, a third consonant or vowel in a row, or a word with no vowel. */
const AWKWARD = /[jqxz]|(?<=[^aeiou]{2})[^aeiou]|(?<=[aeiou]{2})[aeiou]|^(?=[^aeiou]+$)/gi;

/**
 * A token is at least a byte, so `most` counts everything by its bytes, except the two things that every tokenizer
 * packs: spaces, and lower-case words. A word counts two letters to a token, and more the less it looks like a word.
 */
export function sizeOf(text: string): Size {
  let likely = 0;
  let most = 0;
  for (const { 0: piece, 1: word, 2: spaces, 3: nonAscii, index } of text.matchAll(PIECES)) {
    if (word) {
      likely += Math.max(1, word.length / 6);
      most += Math.min(word.length, Math.ceil(word.length / 2) + (word.match(AWKWARD)?.length ?? 0));
    } else if (spaces) {
      const joinsWord = /[a-z]/i.test(text.charAt(index + spaces.length));
      likely += spaces.length > 1 ? 1 : 0;
      most += Math.ceil((spaces.length - 1) / 4) + (joinsWord ? 0 : 1);
    } else if (nonAscii) {
      const bytes = new TextEncoder().encode(nonAscii).length;
      likely += (bytes - nonAscii.length) / 3;
      most += bytes;
    } else {
      likely += Math.ceil(piece.length / 3);
      most += piece.length;
    }
  }
  return { likely: Math.ceil(likely), most };
}

export function exactly(tokens: number): Size {
  return { likely: tokens, most: tokens };
}

export function totalSize(sizes: readonly Size[]): Size {
  return sizes.reduce((sum, size) => ({ likely: sum.likely + size.likely, most: sum.most + size.most }), exactly(0));
}
