import { stripVTControlCharacters } from "node:util";

/** The last `size` bytes of all that is added, in constant memory. */
export function keepTail(size: number): { add(chunk: Buffer): void; bytes(): Buffer } {
  const ring = Buffer.allocUnsafe(size);
  let total = 0;
  return {
    add(chunk) {
      const kept = chunk.subarray(Math.max(0, chunk.length - size));
      const copied = kept.copy(ring, total % size);
      kept.copy(ring, 0, copied);
      total += kept.length;
    },
    bytes() {
      if (total <= size) return ring.subarray(0, total);
      return Buffer.concat([ring.subarray(total % size), ring.subarray(0, total % size)]);
    },
  };
}

/** A command's output as plain text: all of it up to `maxBytes`, and past that its start and its end. */
export function keepEnds(maxBytes: number): { add(chunk: Buffer): void; text(): string } {
  const head = Buffer.allocUnsafe(Math.floor(maxBytes / 2));
  const tail = keepTail(Math.max(1, maxBytes - head.length));
  let total = 0;
  return {
    add(chunk) {
      const copied = total < head.length ? chunk.copy(head, total) : 0;
      tail.add(chunk.subarray(copied));
      total += chunk.length;
    },
    text() {
      const [start, end] = [head.subarray(0, total), tail.bytes()];
      const omitted = total - start.length - end.length;
      if (omitted === 0) return plain(Buffer.concat([start, end]));
      // A cut may fall inside a character.
      const [before, after] = [plain(start).replace(/\uFFFD$/, ""), plain(end).replace(/^\uFFFD{1,3}/, "")];
      return `${before}\n[... ${omitted} bytes omitted ...]\n${after}`;
    },
  };
}

function plain(bytes: Buffer): string {
  return stripVTControlCharacters(bytes.toString())
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "");
}
