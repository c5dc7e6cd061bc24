import type { Store } from "./database.ts";

export interface Outgoing {
  id: number;
  /** The idempotency key. A second message with the same one is dropped. */
  key: string;
  work: string | null;
  payload: unknown;
  /** Earlier tries. After one, the message may already have arrived. */
  attempts: number;
  created_at: number;
  due_at: number;
}

export function enqueue(
  store: Store,
  channel: string,
  message: Pick<Outgoing, "key" | "work" | "payload">,
  at: number,
): void {
  store.run(
    `INSERT INTO outbox (channel, key, work, payload, status, attempts, created_at, due_at)
     VALUES (@channel, @key, @work, @payload, 'pending', 0, @at, @at) ON CONFLICT DO NOTHING`,
    { ...message, channel, at, payload: JSON.stringify(message.payload) },
  );
}

/** A channel's messages go out in order, so this is the only one that may be sent. */
export function nextOutgoing(store: Store, channel: string): Outgoing | undefined {
  const row = store.get<Outgoing & { payload: string }>(
    "SELECT id, key, work, payload, attempts, created_at, due_at FROM outbox WHERE status = 'pending' AND channel = ? ORDER BY id LIMIT 1",
    channel,
  );
  return row && { ...row, payload: JSON.parse(row.payload) };
}

/** Counted before the send, so that a crash in the middle of it shows. */
export function countAttempt(store: Store, id: number): void {
  store.run("UPDATE outbox SET attempts = attempts + 1 WHERE id = ?", id);
}

export function markSent(store: Store, id: number, at: number): void {
  store.run("UPDATE outbox SET status = 'sent', sent_at = ?, payload = 'null', error = NULL WHERE id = ?", at, id);
}

/** With no `dueAt`, the message is given up. */
export function markFailed(store: Store, id: number, error: string, dueAt: number | undefined): void {
  const sql = "UPDATE outbox SET status = ?, error = ?, due_at = coalesce(?, due_at) WHERE id = ?";
  store.run(sql, dueAt === undefined ? "dead" : "pending", error, dueAt ?? null, id);
}

/** Bounds a channel's rows. Finished messages go first, then those whose key starts with `minor`, oldest first. */
export function trimOutbox(store: Store, channel: string, { keep, minor }: { keep: number; minor: string }): void {
  store.run(
    `DELETE FROM outbox WHERE id IN (SELECT id FROM outbox WHERE channel = @channel
       ORDER BY status != 'pending', instr(key, @minor) = 1, id DESC LIMIT -1 OFFSET @keep)`,
    { channel, keep, minor },
  );
}

/** Forgets the channels that have this prefix and are not in `kept`. */
export function dropChannels(store: Store, prefix: string, kept: readonly string[]): void {
  store.run(
    "DELETE FROM outbox WHERE channel BETWEEN @prefix AND @prefix || '~' AND channel NOT IN (SELECT value FROM json_each(@kept))",
    { prefix, kept: JSON.stringify(kept) },
  );
}

export function pruneOutbox(store: Store, before: number): void {
  store.run("DELETE FROM outbox WHERE status != 'pending' AND created_at < ?", before);
}
