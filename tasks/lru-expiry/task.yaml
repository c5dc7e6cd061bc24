milestone: Make the cache keep what is used, and forget what is old
requirements:
  - "A full cache evicts the entry that was least recently read or written, and replacing a key's value evicts nothing"
  - "`createCache` takes `ttlMs` (no expiry by default) and `now` (`Date.now` by default). An entry is gone once `ttlMs` or more has passed since it was last written, and reading does not extend that"
  - "Expired entries do not count towards `size()`, and no live entry is evicted while an expired one is held"
gates: node --test
hidden_test: node --test hidden.test.mjs
