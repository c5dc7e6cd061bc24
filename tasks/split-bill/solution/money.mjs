export function formatCents(cents) {
  if (cents < 0) return `-${formatCents(-cents)}`;
  return `$${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, "0")}`;
}
