import { UsageError } from "../errors.ts";

/** Well past the longest text that a command takes, so that an endless input is refused without being read. */
const MAX_BYTES = 1 << 20;

/** The argument itself, or standard input if it is `-`. */
export async function readTextArgument(argument: string, maxBytes = MAX_BYTES): Promise<string> {
  return argument === "-" ? readStream(process.stdin, "Standard input", maxBytes) : argument;
}

export async function readStream(stream: AsyncIterable<Buffer>, name: string, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new UsageError(`${name} is longer than ${maxBytes.toLocaleString("en")} bytes.`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
