export function plural(count: number, noun: string): string {
  // The first use of a locale takes 10 ms, a tenth of `status`.
  return `${count < 1000 ? count : count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
