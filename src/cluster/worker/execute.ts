import { join } from "node:path";
import { openClone } from "../../repo/clone.ts";
import { ensureStandIn } from "../../repo/cluster-packs.ts";
import { failureOf, runJob } from "../../steps/run-job.ts";
import type { Outcome } from "../hub/postings.ts";
import { codeSender, fetchCode } from "./code.ts";
import { fetchCopies } from "./copies.ts";
import type { Link } from "./link.ts";
import type { Machine } from "./machine.ts";
import { type Claim, remoteHost } from "./remote-host.ts";

/** Runs a claimed job with the code that runs it on a single machine, and hands in how it ended. */
export async function execute(machine: Machine, link: Link, claim: Claim, signal: AbortSignal): Promise<Outcome> {
  const { lease, order } = claim;
  const repository = standInOf(machine);
  let outcome: Outcome;
  try {
    const sendCode = order.work.target.base ? await moveIn(machine, link, claim, signal) : async () => {};
    const host = remoteHost({ machine, link, claim, signal, sendCode });
    outcome = await runJob({ ...order, work: { ...order.work, target: { ...order.work.target, repository } } }, host);
    await Promise.all([sendCode(outcome), host.flush()]);
  } catch (error) {
    outcome = failureOf(error, { job: order.job.id, signal });
  }
  await link.call("finish", outcome, { lease });
  return outcome;
}

const standInOf = ({ workspace }: Machine) => join(workspace.stateDir, "checkout");

/** Brings what the job needs of the user's repository, and returns the way to send its snapshots back. */
async function moveIn(machine: Machine, link: Link, claim: Claim, signal: AbortSignal) {
  const { env, workspace } = machine;
  const repository = standInOf(machine);
  await ensureStandIn({ dir: repository, sample: claim.order.work.target.base, env });
  const clone = await openClone({ repository, stateDir: workspace.stateDir, env });
  const transfer = { link, lease: claim.lease, clone };
  await fetchCode(transfer, { ...claim, signal });
  await fetchCopies(link, claim, repository, signal);
  return codeSender(transfer, claim.objects);
}
