import { formatUsd } from "../../../cost/caps.ts";
import { isFinal } from "../../../workflow/work.ts";
import type { Order } from "../orders.ts";
import type { Decision } from "../views/decision.ts";
import { give } from "./api.ts";
import { type Child, h } from "./dom.ts";
import { badge, LEVEL_TONES, muted, prose } from "./parts.ts";
import type { State } from "./state.ts";

/** True if it was taken. What was typed stays in its field otherwise. */
async function send(state: State, order: Order): Promise<boolean> {
  if (state.orders.get(order.id) === "sending") return false;
  state.orders.set(order.id, "sending");
  state.redraw();
  await give(order).then(
    () => state.orders.delete(order.id),
    (error: Error) =>
      state.orders.set(order.id, { error: error.message || "Get a new link with: tightship dashboard" }),
  );
  state.redraw();
  return !state.orders.has(order.id);
}

export function orderButton(state: State, style: string, label: string, order: Order, question?: string) {
  const onclick = () => (question === undefined || confirm(question)) && send(state, order);
  return h(
    `button${style}`,
    { type: "button", onclick, "aria-busy": String(state.orders.get(order.id) === "sending") },
    label,
  );
}

export function orderError(state: State, id: string): Child {
  const order = state.orders.get(id);
  return typeof order === "object" && h("p.error.text", { role: "alert" }, order.error);
}

function orderForm(state: State, toOrder: (value: string) => Order, ...content: Child[]) {
  const onsubmit = async (event: SubmitEvent) => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    if (await send(state, toOrder(String(new FormData(form).get("value"))))) form.reset();
  };
  return h("form", { onsubmit }, content);
}

function replyForm(state: State, { id, plan }: Decision) {
  const label = plan ? "What should change in the plan?" : "Your answer";
  return orderForm(
    state,
    (answer) => ({ type: "resume", id, answer }),
    h("textarea", { name: "value", rows: 1, required: true, placeholder: label, "aria-label": label }),
    h(plan ? "button" : "button.primary", plan ? "Send feedback" : "Reply"),
  );
}

function capForm(state: State, { id, cap_usd }: Decision, style: string) {
  const field = { name: "value", type: "number", min: cap_usd ?? 0, step: "any", required: true, inputmode: "decimal" };
  return orderForm(
    state,
    (cap) => ({ type: "resume", id, options: { cap: Number(cap) } }),
    h("input", { ...field, placeholder: "Cap in $", "aria-label": "New cap in USD" }),
    h(`button${style}`, "Raise the cap"),
  );
}

function planOf({ spec, estimate, todos }: NonNullable<Decision["plan"]>, cap: number | null): Child {
  const steps = todos.map(({ title, risk, depends_on, criteria }) =>
    h(
      "li",
      h("strong", title),
      " ",
      badge(LEVEL_TONES[risk], `${risk} risk`),
      muted(
        depends_on.length > 0 && `After ${depends_on.join(", ")} · `,
        criteria.map(({ criterion }) => criterion).join(" · "),
      ),
    ),
  );
  const cost = estimate
    ? [
        "Estimated at ",
        h("strong", formatUsd(estimate.medium)),
        ` (${formatUsd(estimate.small)} to ${formatUsd(estimate.large)})`,
      ]
    : "There is no estimate, since a model has no price";
  return [
    spec && h("p.text.long", { tabindex: 0 }, spec),
    h("ol.plan", steps),
    h("p", cost, cap !== null && `, under a cap of ${formatUsd(cap)}`, "."),
  ];
}

/** Why the work waits, and everything that the owner can do about it. */
export function actions(state: State, work: Decision): Child {
  const { id, status, cause, plan } = work;
  if (isFinal(status)) return null;
  const resumable = status !== "running" && !["confirmation", "question", "gaps"].includes(cause ?? "");
  // The day's cap and the other bounds are raised in the config.
  const atOwnCap = work.next?.includes("--cap");
  return h(
    "div.actions",
    plan ? planOf(plan, work.cap_usd) : work.reason && h("p.text", prose(work.reason)),
    h(
      "div.controls",
      plan && orderButton(state, ".primary", "Confirm plan", { type: "sprint_confirm", id }),
      work.takes_reply && cause !== "cap" && replyForm(state, work),
      (atOwnCap || (status === "running" && work.cap_usd !== null)) && capForm(state, work, atOwnCap ? ".primary" : ""),
      resumable && orderButton(state, atOwnCap ? "" : ".primary", "Resume", { type: "resume", id }),
      orderButton(state, ".danger", "Cancel", { type: "cancel", id }, `Cancel ${id}? It cannot be resumed.`),
    ),
    orderError(state, id),
  );
}
