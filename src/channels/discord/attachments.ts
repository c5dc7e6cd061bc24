import type { APIAttachment } from "discord.js";
import { MAX_ATTACHMENT_BYTES } from "../../config/attachments.ts";
import { messageOf, UsageError } from "../../errors.ts";
import type { Desk } from "./desk.ts";
import type { Entry } from "./memory.ts";

const TIMEOUT_MS = 60_000;

export const fileOf = ({ filename, url, size }: APIAttachment) => ({ name: filename, url, size });

/** Fetches files from Discord's own links. Discord states each size, so nothing is fetched if one is too large. */
export async function download({ signal, redact }: Desk, files: Entry["files"]) {
  const large = files.find(({ size }) => size > MAX_ATTACHMENT_BYTES);
  if (large) {
    throw new UsageError(
      `${large.name} is larger than ${MAX_ATTACHMENT_BYTES >> 20} MiB, so nothing was done. Commit it to the repository, and name it instead.`,
    );
  }
  return Promise.all(
    files.map(async ({ name, url }) => {
      try {
        const response = await fetch(url, { signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]) });
        if (!response.ok) throw new Error(`Discord answered ${response.status}`);
        const bytes = redact(Buffer.from(await response.arrayBuffer()).toString("latin1"));
        return { name, base64: Buffer.from(bytes, "latin1").toString("base64") };
      } catch (cause) {
        throw new UsageError(`Cannot fetch ${name}: ${messageOf(cause)}. Nothing was done, so send it again.`, {
          cause,
        });
      }
    }),
  );
}
