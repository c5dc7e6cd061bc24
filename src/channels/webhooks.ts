import { createHash, randomUUID } from "node:crypto";
import type { Webhook } from "../config/sections/webhooks.ts";
import type { Closable, Commander } from "../coordinator/coordinator.ts";
import { openOutbox } from "../coordinator/outbox.ts";
import type { Change, Runtime } from "../coordinator/runtime.ts";
import type { Settings } from "../coordinator/settings.ts";
import { dropChannels, trimOutbox } from "../store/outbox.ts";
import { maskView } from "./mask-view.ts";
import { budgetWarning, eventsOf, type WebhookEvent } from "./webhooks-events.ts";
import { sendWebhook } from "./webhooks-send.ts";

const PREFIX = "webhook ";
/** Rows for one URL. Past this, progress is dropped before anything else. */
const KEPT = 1_000;
/** The most that receivers can add to a command's exit. */
const GRACE_MS = 1_500;

/** Posts signed events to each URL of `webhooks`, through a queue of its own. */
export async function openWebhooks({ runtime }: Commander): Promise<Closable> {
  const { store } = runtime;
  let queues: ReturnType<typeof openQueue>[] = [];
  let hooks: Webhook[] = [];
  let opened = "";
  let reopening = Promise.resolve();

  async function reopen({ config, env }: Settings): Promise<void> {
    const wanted = JSON.stringify(config.webhooks.map((hook) => [hook, env[hook.secret_env]]));
    if (wanted === opened) return;
    opened = wanted;
    // A queue that is closed still stores what it is given, so nothing is lost in between.
    await Promise.all(queues.map((queue) => queue.close()));
    hooks = config.webhooks;
    dropChannels(store, PREFIX, hooks.map(channelOf));
    queues = hooks.map((hook) => openQueue(runtime, hook, env[hook.secret_env]?.trim()));
  }

  function post(work: string, events: () => WebhookEvent[]): void {
    if (hooks.length === 0) return;
    for (const event of events()) for (const queue of queues) queue.post(work, event);
  }

  await reopen(await runtime.settings());
  const onSave = (change: Change) => post(change.work.id, () => eventsOf(store, change));
  runtime.onSave.add(onSave);
  const unsubscribe = runtime.subscribe((update) => {
    if (update.type === "settings")
      reopening = reopening.then(async () => reopen(await runtime.settings())).catch(runtime.onFault);
    if (update.type === "notice" && update.kind === "budget" && update.work)
      post(update.work, () => [budgetWarning(store, update.work, update.text)]);
  });
  return {
    async close() {
      unsubscribe();
      runtime.onSave.delete(onSave);
      await reopening;
      await Promise.all(queues.map((queue) => queue.close()));
    },
  };
}

/** This name is logged and stored, so it leaves out the path, where receivers put their secret. */
function channelOf({ url }: Webhook): string {
  return `${PREFIX}${new URL(url).host} (${createHash("sha256").update(url).digest("hex").slice(0, 8)})`;
}

function openQueue(runtime: Runtime, hook: Webhook, secret: string | undefined) {
  const { store, clock } = runtime;
  const channel = channelOf(hook);
  const leaving = new AbortController();
  /** Until when the message in flight is worth waiting for. One that has failed before is not. */
  let patienceEnds: number | undefined;
  let warned = false;

  async function send({ key, payload, attempts }: { key: string; payload: object; attempts: number }) {
    const body = JSON.stringify(await maskView(payload));
    const message = { url: hook.url, secret: secret ?? "", id: key, body, now: clock.now() };
    patienceEnds = performance.now() + (attempts > 0 ? 0 : GRACE_MS);
    await sendWebhook(message, leaving.signal).finally(() => {
      patienceEnds = undefined;
    });
  }

  const outbox = openOutbox<object>(runtime, channel, secret ? send : undefined);
  return {
    post(work: string, { topic, type, data }: WebhookEvent): void {
      if (!hook.events.includes(topic)) return;
      const payload = { type, timestamp: new Date(clock.now()).toISOString(), data };
      outbox.post({ key: `${topic}_${randomUUID()}`, work, payload });
      trimOutbox(store, channel, { keep: KEPT, minor: "progress_" });
      if (secret || warned) return;
      warned = true;
      const text = `${channel}: ${hook.secret_env} is not set, so its events wait. Set it in the workspace's .env.`;
      queueMicrotask(() => runtime.publish({ type: "notice", kind: "channel", work: "", text }));
    },
    async close(): Promise<void> {
      const timer = setTimeout(
        () => leaving.abort(),
        patienceEnds === undefined ? GRACE_MS : patienceEnds - performance.now(),
      );
      await outbox.close();
      clearTimeout(timer);
    },
  };
}
