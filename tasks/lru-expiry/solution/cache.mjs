/** A cache of at most `capacity` entries. */
export function createCache({ capacity, ttlMs = Infinity, now = Date.now }) {
  const entries = new Map();
  const isLive = (entry) => now() - entry.written < ttlMs;
  function dropExpired() {
    for (const [key, entry] of entries) if (!isLive(entry)) entries.delete(key);
  }
  return {
    get(key) {
      const entry = entries.get(key);
      entries.delete(key);
      if (!entry || !isLive(entry)) return undefined;
      entries.set(key, entry);
      return entry.value;
    },
    set(key, value) {
      entries.delete(key);
      if (entries.size >= capacity) dropExpired();
      if (entries.size >= capacity) entries.delete(entries.keys().next().value);
      entries.set(key, { value, written: now() });
    },
    size() {
      dropExpired();
      return entries.size;
    },
  };
}
