import { UsageError } from "../errors.ts";

/** Well past the longest text that a command takes, so that an endless input is refused without being read. */
const MAX_BYTES = 1 << 20;

/** The argument itself, or standard input if it is `-`. */
export async function readTextArgument(argument: string): Promise<string> {
  return argument === "-" ? readStream(process.stdin, "Standard input", MAX_BYTES) : argument;
}

export async function readStream(
  stream: AsyncIterable<Buffer>,
  name: string,
  maxBytes: number,
  fix = "Save it as UTF-8.",
): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new UsageError(`${name} is longer than ${maxBytes.toLocaleString("en")} bytes.`);
    chunks.push(chunk);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (cause) {
    throw new UsageError(`${name} is not UTF-8. ${fix}`, { cause });
  }
}
