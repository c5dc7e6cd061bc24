import type { APIActionRowComponent, APIButtonComponentWithCustomId } from "discord.js";
import { type Order, run } from "./order.ts";
import type { Button } from "./post.ts";

const [PRIMARY, SECONDARY, SUCCESS, DANGER] = [1, 2, 3, 4] as const;
const STYLES = {
  confirm: SUCCESS,
  changes: PRIMARY,
  answer: PRIMARY,
  resume: PRIMARY,
  cap: PRIMARY,
  offer_cancel: SECONDARY,
  cancel: DANGER,
} satisfies Record<Button["action"], number>;

export const cancelButton = (work: string): Button => ({ action: "offer_cancel", label: "Cancel", work });

export function buttonRows(buttons: readonly Button[]): APIActionRowComponent<APIButtonComponentWithCustomId>[] {
  const components = buttons.map(({ action, label, work, stamp = "", cap = "", todo = "" }) => ({
    type: 2,
    style: STYLES[action],
    label,
    custom_id: [action, work, stamp, cap, todo].join(":"),
  }));
  return components.length > 0 ? [{ type: 1, components }] : [];
}

/** `answer` is what was typed into the form that the button opened. Without it, such a button has no order yet. */
export function readButton(customId: string, answer?: string) {
  const [action = "", work = "", stamp, cap, todo] = customId.split(":");
  const reply =
    answer === undefined ? undefined : run({ type: "resume", id: work, answer, todo: Number(todo) || undefined });
  const orders: Record<Button["action"], Order | undefined> = {
    confirm: run({ type: "sprint_confirm", id: work }),
    changes: reply,
    answer: reply,
    resume: run({ type: "resume", id: work }),
    cap: run({ type: "resume", id: work, options: { cap: Number(cap) } }),
    offer_cancel: { type: "offer_cancel", id: work },
    cancel: run({ type: "cancel", id: work }),
  };
  if (!Object.hasOwn(orders, action)) return undefined;
  const pressed = stamp ? { work, stamp: Number(stamp), todo: todo ? Number(todo) : undefined } : undefined;
  return { action, order: orders[action as Button["action"]], pressed };
}
