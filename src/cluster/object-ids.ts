export const OBJECT_ID = /^[0-9a-f]{40}([0-9a-f]{24})?$/;

/**
 * Every value in some JSON that has the shape of a git object id. Whatever an order, a journal entry or a result names
 * travels with it, so a new kind of job or entry needs no code here.
 */
export function objectIdsIn(json: unknown): string[] {
  const ids = new Set<string>();
  const values = [json];
  for (const value of values) {
    if (typeof value === "string" && OBJECT_ID.test(value)) ids.add(value);
    else if (typeof value === "object" && value !== null) for (const inner of Object.values(value)) values.push(inner);
  }
  return [...ids];
}
