/** A cache of at most `capacity` entries. */
export function createCache({ capacity }) {
  const entries = new Map();
  return {
    get: (key) => entries.get(key),
    set(key, value) {
      if (entries.size >= capacity) entries.delete(entries.keys().next().value);
      entries.set(key, value);
    },
    size: () => entries.size,
  };
}
