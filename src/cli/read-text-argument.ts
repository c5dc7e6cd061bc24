import { hasCode, UsageError } from "../errors.ts";

/** Well past the longest text that a command takes, so that an endless input is refused without being read. */
const MAX_BYTES = 1 << 20;

/** The argument itself, or standard input if it is `-`. */
export async function readTextArgument(argument: string): Promise<string> {
  if (argument !== "-") return argument;
  return readStream(process.stdin, "Standard input", MAX_BYTES, { fatal: true }).catch((error) => {
    if (!hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA")) throw error;
    throw new UsageError("Standard input is not UTF-8. Save the file as UTF-8.");
  });
}

/** A diff holds whatever bytes its files have, so those that are not UTF-8 are replaced, unless they are `fatal`. */
export async function readStream(
  stream: AsyncIterable<Buffer>,
  name: string,
  maxBytes: number,
  { fatal = false } = {},
): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new UsageError(`${name} is longer than ${maxBytes.toLocaleString("en")} bytes.`);
    chunks.push(chunk);
  }
  return new TextDecoder("utf-8", { fatal }).decode(Buffer.concat(chunks));
}
