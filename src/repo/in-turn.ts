const lastInLine = new Map<string, Promise<unknown>>();

/**
 * Runs the tasks that share a key one after another. Only the holder of the workspace lock writes to the clone and
 * its worktrees, so a lock file that a task finds there in its turn was left by a crash.
 */
export async function inTurn<T>(key: string, task: () => Promise<T>): Promise<T> {
  const result = (lastInLine.get(key) ?? Promise.resolve()).then(task, task);
  lastInLine.set(key, result);
  try {
    return await result;
  } finally {
    if (lastInLine.get(key) === result) lastInLine.delete(key);
  }
}
