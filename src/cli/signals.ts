export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Waits for a signal to end, or for `other`. True if it was a signal. A second signal ends the process at once. */
export async function untilSignal(other: Promise<unknown> = new Promise(() => {})): Promise<boolean> {
  const { promise: signalled, resolve } = Promise.withResolvers<boolean>();
  const onSignal = () => resolve(true);
  for (const signal of SIGNALS) process.once(signal, onSignal);
  try {
    return await Promise.race([signalled, other.then(() => false)]);
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
