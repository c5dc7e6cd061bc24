import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AgentHost } from "../agent.ts";

/** Writes a file for a CLI to read into the session's private folder, and returns its path. */
export async function writeScratch({ scratch }: AgentHost, name: string, text: string): Promise<string> {
  const file = join(scratch, name);
  await writeFile(file, text);
  return file;
}
