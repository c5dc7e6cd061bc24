const MAX_LINE_BYTES = 32 * 1024 * 1024;
const NEWLINE = 10;

/** Splits bytes into lines. Unlike `node:readline` it holds no endless line: one past `maxBytes` is skipped. */
export function splitLines(
  onLine: (line: string) => void,
  { maxBytes = MAX_LINE_BYTES, onTooLong }: { maxBytes?: number; onTooLong?(): void } = {},
): { add(chunk: Buffer): void; end(): void } {
  // It grows in place and gives its memory back at once, so a long line is never held more than twice.
  const held = new ArrayBuffer(0, { maxByteLength: maxBytes });
  let size = 0;
  const hold = (part: Buffer) => {
    size += part.length;
    held.resize(size <= maxBytes ? size : 0);
    if (size <= maxBytes) new Uint8Array(held).set(part, size - part.length);
    else onTooLong?.();
  };
  const emit = () => {
    const line = size > maxBytes ? undefined : Buffer.from(held).toString().replace(/\r$/, "");
    held.resize(0);
    size = 0;
    if (line !== undefined) onLine(line);
  };
  return {
    add(chunk) {
      let from = 0;
      for (let to = chunk.indexOf(NEWLINE); to !== -1; to = chunk.indexOf(NEWLINE, from)) {
        hold(chunk.subarray(from, to));
        emit();
        from = to + 1;
      }
      hold(chunk.subarray(from));
    },
    end() {
      if (size > 0) emit();
    },
  };
}
