import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { MAX_ATTACHMENT_BYTES, textOf } from "../config/attachments.ts";
import { UsageError } from "../errors.ts";
import { plain } from "../ui/text.ts";

/** Files are attached. A URL is passed on as a reference, and never fetched. */
export function readArtifacts(artifacts: readonly string[]) {
  const links = artifacts.filter((artifact) => /^https?:\/\//i.test(artifact));
  const attachments = artifacts
    .filter((artifact) => !links.includes(artifact))
    .map((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats?.isFile()) throw new UsageError(`The artifact ${path} is not a file or a URL.`);
      if (stats.size > MAX_ATTACHMENT_BYTES)
        throw new UsageError(`${path} is larger than ${MAX_ATTACHMENT_BYTES >> 20} MiB.`);
      const bytes = readFileSync(path);
      if (textOf(bytes) === undefined)
        console.error(plain(`${path} is not UTF-8 text, so the planner is told only its name.`));
      return { name: basename(path), base64: bytes.toString("base64") };
    });
  return { attachments, links };
}
