import { setTimeout as sleep } from "node:timers/promises";
import { CHECK_IN_MS, Refusal, STATUS } from "../protocol.ts";
import type { WorkerState } from "../state.ts";

const OFFLINE_AFTER_MS = 5 * CHECK_IN_MS;
const FORGET_AFTER_MS = 24 * 3_600_000;
/** How long after the coordinator's start a worker that is running has surely checked in. */
const ROLL_CALL_MS = 2 * CHECK_IN_MS;

type Member = Omit<WorkerState, "jobs">;

export type Roster = ReturnType<typeof createRoster>;

/** The workers that have checked in. Those of the last coordinator count as offline until they do. */
export function createRoster(remembered: readonly WorkerState[], onChange: () => void) {
  const members = new Map<string, Member>();
  const heard = new Map<string, { at: number; instance: string }>();
  const openedAt = performance.now();

  function put({ name, state, backends, slots, sandbox }: Omit<Member, "since">): void {
    const before = members.get(name);
    const member = {
      name,
      state,
      backends,
      slots,
      sandbox,
      since: before?.state === state ? before.since : Date.now(),
    };
    members.set(name, member);
    if (JSON.stringify(member) !== JSON.stringify(before)) onChange();
  }

  function forget(name: string): void {
    heard.delete(name);
    members.delete(name);
    onChange();
  }

  for (const { jobs: _, ...member } of remembered) {
    members.set(member.name, {
      ...member,
      state: "offline",
      since: member.state === "offline" ? member.since : Date.now(),
    });
  }
  const all = () => [...members.values()];
  const online = () => all().filter(({ state }) => state === "online");
  const isSettled = () =>
    performance.now() - openedAt > ROLL_CALL_MS || (remembered.length > 0 && online().length === members.size);

  return {
    all,
    /** Whether a worker that has not checked in can be taken to be absent. */
    isSettled,
    /** `instance` tells two processes of one name apart. The later one waits until the earlier has gone. */
    checkIn(member: Omit<Member, "since">, instance: string): void {
      const { name } = member;
      if ((heard.get(name)?.instance ?? instance) !== instance && members.get(name)?.state !== "offline")
        throw new Refusal(
          STATUS.notYet,
          `Another worker is online as ${name}. If it is meant to stay, use another --name.`,
        );
      heard.set(name, { at: performance.now(), instance });
      put(member);
    },
    leave(name: string, instance: string): void {
      if (heard.get(name)?.instance === instance) forget(name);
    },
    expire(): void {
      for (const member of all()) {
        const silence = performance.now() - (heard.get(member.name)?.at ?? openedAt);
        if (silence > OFFLINE_AFTER_MS) put({ ...member, state: "offline" });
        if (member.state === "offline" && Date.now() - member.since > FORGET_AFTER_MS) forget(member.name);
      }
    },
    /** Those of the workers that are online or, while none is, of those that may come back. */
    async backends(): Promise<string[]> {
      while (!isSettled()) await sleep(50);
      return (online().length > 0 ? online() : all()).flatMap(({ backends }) => backends);
    },
  };
}
