import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { pulses } from "./pulse.ts";

test("a viewer that does not read is sent nothing, and then gets the newest state alone", async () => {
  const changes = new EventEmitter();
  let [version, views] = [0, 0];
  const lookout = { changes, writer: () => undefined, version: () => version, live: { view: () => ++views } };
  const reader = pulses(lookout).getReader();
  const next = async () => JSON.parse((await reader.read()).value.toString());

  expect(await next()).toMatchObject({ version: 0 });
  for (; version < 10_000; version++) changes.emit("change");
  await sleep(300);
  expect(views).toBe(1);
  expect(await next()).toMatchObject({ version: 10_000, live: 2 });
  await reader.cancel();
  expect(changes.listenerCount("change")).toBe(0);
});
