import { sizeOf } from "./tokens.ts";

const STUB = /\[masked: recall ([ar]\d+)\]/g;
/** A short text says more than its stub would, for about the same tokens. */
const LEAST_MASKED_TOKENS = 16;

/** The `recall` ids of a conversation's nth tool call. */
export const argumentsId = (call: number) => `a${call}`;
export const resultId = (call: number) => `r${call}`;

export function maskText(text: string, id: string): string {
  return sizeOf(text).likely < LEAST_MASKED_TOKENS ? text : `[masked: recall ${id}]`;
}

/** The path stays, since it tells the model which file holds the rest. */
export function maskArguments(input: Record<string, unknown>, id: string): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(input).map(([name, value]) => [
      name,
      name !== "path" && typeof value === "string" ? maskText(value, id) : value,
    ]),
  );
}

export function stubIds(text: string): string[] {
  return [...text.matchAll(STUB)].flatMap((match) => match[1] ?? []);
}

/** The start and the end of a text, `length` characters in all, with a line about the part between them. */
export function clipMiddle(text: string, length: number, describe: (from: number, count: number) => string): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  return `${text.slice(0, half)}\n[${describe(half, text.length - 2 * half)}]\n${text.slice(text.length - half)}`;
}
