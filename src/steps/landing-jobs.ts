import type { JobResult, JobSpec } from "../workflow/job.ts";
import type { Site } from "./site.ts";

export async function runMerge({ clone, order }: Site, spec: Extract<JobSpec, { type: "merge" }>): Promise<JobResult> {
  const merged = await clone.merge(spec);
  await clone.pin(order.work.id, `merged-${order.job.lane}`, merged.tree);
  return { type: "merge", ...merged };
}

export async function runCommit(
  { clone, order }: Site,
  spec: Extract<JobSpec, { type: "commit" }>,
): Promise<JobResult> {
  const { tree, parent, message, todo, gates } = spec;
  const work = order.work.id;
  const trailers = {
    "Tightship-Work": work,
    "Tightship-Todo": String(todo),
    "Tightship-Gates": gates.join("; ") || "none",
  };
  return { type: "commit", commit: await clone.commit({ work, job: order.job.id, tree, parent, message, trailers }) };
}

export async function runDelivery(
  { clone, order, host }: Site,
  spec: Extract<JobSpec, { type: "deliver" }>,
): Promise<JobResult> {
  const branch = await clone.deliver(spec);
  if (host.config.delivery !== "merge" && !spec.checkOut) return { type: "deliver", branch };
  const { baseBranch } = order.work.target;
  const merge = baseBranch
    ? await clone.mergeIntoCheckout({ commit: spec.commit, branch: baseBranch })
    : { merged: false, reason: "no branch was checked out when the work began." };
  return { type: "deliver", branch, merge };
}
