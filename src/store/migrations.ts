/** Adds the billed calls that `where` selects to `spend_totals`, or takes them out. It is part of a migration. */
const tally = (sign: "+" | "-", where: string) => `
  INSERT INTO spend_totals
  SELECT day, role, model, ${sign}1, ${sign}ifnull(usd, 0), ${sign}(status = 'unmeasured'),
    ${sign}iif(status = 'unmeasured', charged_usd, 0), ${sign}(status = 'measured' AND usd IS NULL), ${sign}subscription,
    ${sign}ifnull(input, 0), ${sign}ifnull(cache_read, 0), ${sign}ifnull(cache_write, 0), ${sign}ifnull(output, 0)
  FROM ledger WHERE ${where} AND status IN ('measured', 'unmeasured')
  ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, usd = usd + excluded.usd,
    unmeasured = unmeasured + excluded.unmeasured, held_usd = held_usd + excluded.held_usd,
    unpriced = unpriced + excluded.unpriced, subscription = subscription + excluded.subscription,
    input = input + excluded.input, cache_read = cache_read + excluded.cache_read,
    cache_write = cache_write + excluded.cache_write, output = output + excluded.output;`;

/** The database's `user_version` is the number of these that it has had. A released one never changes. */
export const MIGRATIONS = [
  `
  CREATE TABLE work (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE COLLATE NOCASE,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    status TEXT NOT NULL,
    cause TEXT,
    reason TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    version INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX work_by_status ON work (status, kind);
  CREATE INDEX work_by_kind ON work (kind);

  -- Apart from its row, so that listing work never reads it.
  CREATE TABLE work_state (id TEXT PRIMARY KEY REFERENCES work (id), state TEXT NOT NULL) STRICT;

  CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    work TEXT NOT NULL,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    data TEXT NOT NULL
  ) STRICT;
  CREATE INDEX events_by_work ON events (work);

  CREATE TABLE jobs (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    work TEXT NOT NULL,
    todo INTEGER,
    name TEXT NOT NULL,
    role TEXT,
    model TEXT,
    status TEXT NOT NULL,
    lease INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    ms INTEGER NOT NULL DEFAULT 0,
    waited_ms INTEGER NOT NULL DEFAULT 0,
    outcome TEXT NOT NULL DEFAULT '',
    summary TEXT NOT NULL DEFAULT ''
  ) STRICT;
  CREATE INDEX jobs_by_work ON jobs (work);
  CREATE INDEX jobs_by_role ON jobs (role) WHERE role IS NOT NULL;
  CREATE INDEX jobs_by_time ON jobs (started_at);
  CREATE INDEX jobs_running ON jobs (work) WHERE status = 'running';

  CREATE TABLE journal (
    work TEXT NOT NULL,
    session TEXT NOT NULL,
    position INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (work, session, position)
  ) STRICT;

  CREATE TABLE ledger (
    id INTEGER PRIMARY KEY,
    key TEXT UNIQUE,
    at INTEGER NOT NULL,
    day TEXT NOT NULL,
    work TEXT NOT NULL,
    job TEXT NOT NULL,
    session TEXT NOT NULL,
    todo INTEGER,
    step TEXT NOT NULL,
    role TEXT NOT NULL,
    model TEXT NOT NULL,
    backend TEXT NOT NULL,
    class TEXT NOT NULL,
    effort TEXT NOT NULL,
    purpose TEXT NOT NULL,
    subscription INTEGER NOT NULL,
    tools_offered TEXT NOT NULL,
    status TEXT NOT NULL,
    -- Given up as unmeasured while it was in flight. A worker that outlives its coordinator may still settle it.
    abandoned INTEGER NOT NULL DEFAULT 0,
    charged_usd REAL NOT NULL,
    charged_tokens INTEGER NOT NULL,
    price TEXT,
    usd REAL,
    ms INTEGER,
    input INTEGER,
    cache_read INTEGER,
    cache_write INTEGER,
    output INTEGER,
    reasoning INTEGER,
    tools_called TEXT
  ) STRICT;
  CREATE INDEX ledger_by_work ON ledger (work, job);
  CREATE INDEX ledger_by_time ON ledger (at);
  CREATE INDEX ledger_reserved ON ledger (day) WHERE status = 'reserved';

  CREATE TABLE backlog (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE COLLATE NOCASE,
    fingerprint TEXT NOT NULL,
    status TEXT NOT NULL,
    -- Rank, the user's own, kind and age, as text that sorts in that order.
    turn TEXT NOT NULL,
    item TEXT NOT NULL
  ) STRICT;
  CREATE INDEX backlog_by_status ON backlog (status, turn);
  CREATE INDEX backlog_by_fingerprint ON backlog (fingerprint);

  CREATE TABLE outbox (
    id INTEGER PRIMARY KEY,
    channel TEXT NOT NULL,
    key TEXT NOT NULL,
    work TEXT,
    payload TEXT NOT NULL,
    status TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    sent_at INTEGER,
    error TEXT,
    UNIQUE (channel, key)
  ) STRICT;
  CREATE INDEX outbox_pending ON outbox (channel, id) WHERE status = 'pending';

  -- Small things to remember between runs, such as the paused roles.
  CREATE TABLE memos (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

  -- Running totals, so that the day cap costs the same to check on the thousandth call as on the first.
  CREATE TABLE day_totals (
    day TEXT NOT NULL,
    subscription INTEGER NOT NULL,
    settled_usd REAL NOT NULL,
    PRIMARY KEY (day, subscription)
  ) STRICT;
  CREATE TRIGGER ledger_settled AFTER UPDATE OF status ON ledger WHEN old.status = 'reserved' OR old.abandoned BEGIN
    INSERT INTO day_totals VALUES (new.day, new.subscription, new.charged_usd - old.abandoned * old.charged_usd)
    ON CONFLICT DO UPDATE SET settled_usd = settled_usd + excluded.settled_usd;
  END;
  `,
  `
  -- Running totals, so that a chart or a scrape, which the writer may be serving, reads no call.
  CREATE TABLE spend_totals (
    day TEXT NOT NULL,
    role TEXT NOT NULL,
    model TEXT NOT NULL,
    calls INTEGER NOT NULL,
    usd REAL NOT NULL,
    unmeasured INTEGER NOT NULL,
    held_usd REAL NOT NULL,
    unpriced INTEGER NOT NULL,
    subscription INTEGER NOT NULL,
    input INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    output INTEGER NOT NULL,
    PRIMARY KEY (day, role, model)
  ) STRICT, WITHOUT ROWID;
  ${tally("+", "true")}
  CREATE TRIGGER spend_added AFTER INSERT ON ledger BEGIN ${tally("+", "id = new.id")} END;
  CREATE TRIGGER spend_changing BEFORE UPDATE ON ledger BEGIN ${tally("-", "id = old.id")} END;
  CREATE TRIGGER spend_changed AFTER UPDATE ON ledger BEGIN ${tally("+", "id = new.id")} END;
  `,
];
