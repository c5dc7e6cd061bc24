import { realpathSync } from "node:fs";

export type IsTracked = (file: string) => Promise<boolean>;

/** Whether the repository, and so perhaps not its owner, wrote the file: under this name, or the one that it has on disk. */
export async function isFromRepository(file: string, isTracked: IsTracked): Promise<boolean> {
  if (await isTracked(file)) return true;
  const real = realpathSync.native(file);
  return real !== file && isTracked(real);
}
