/** A timer that is set for longer than about 25 days fires at once. */
export function timerDelay(ms: number): number {
  return Math.min(ms, 2 ** 31 - 1);
}
