import type { Config } from "../config/schema.ts";
import { clip } from "../context/markdown.ts";
import { newMarkers } from "../repo/new-markers.ts";
import { listItems, OPEN } from "../store/backlog.ts";
import { failedSteps } from "../store/jobs.ts";
import { readMemo, writeMemo } from "../store/memos.ts";
import { listWork, loadWork } from "../store/work.ts";
import { describeExit } from "../workflow/action.ts";
import { newDiscovery } from "../workflow/discovery.ts";
import type { RunOptions } from "../workflow/run-options.ts";
import { executeAction } from "./action-commands.ts";
import type { Team } from "./handlers.ts";
import { newId } from "./ids.ts";
import { withEarlierSprints } from "./sprint-start.ts";
import { findTarget } from "./target.ts";
import { agreeTerms } from "./terms.ts";

const MAX_FINDINGS = 30;
const MAX_KNOWN_TITLES = 100;

/** `key` is the same whenever the same thing is found, so that the sourcer is paid to look at it once. */
interface Found {
  key: string;
  text: string;
}

/** What the owner must settle, or time will, is no finding. */
const NOT_FAULTS = ["question", "cap", "auth", "quota", "outage", "interrupted"];

/** Looks for new work within `discovery_scope`. Code does the looking, and with nothing new found no model is called. */
export async function discover(team: Team, options: RunOptions): Promise<void> {
  const { runtime, scheduler } = team;
  const { store } = runtime;
  const settings = await runtime.settings();
  const { config, env } = settings;
  const { target } = await findTarget(runtime.workspace, team.daemon?.cwd, env);
  const scope = config.sprint.discovery_scope;
  const scanned = readMemo<string>(store, "scanned-commit");
  if (scope === "broad_scan" && scanned !== target.base) await runDiscoveryActions(team, config, options);
  const markers =
    scope !== "workspace_only" && scanned && scanned !== target.base
      ? await newMarkers({ repository: target.repository, from: scanned, to: target.base, env })
      : [];
  const found = [
    ...failedRequests(team),
    ...markers.map((marker) => ({ key: marker, text: `A new commit added ${marker}` })),
    ...(scope === "broad_scan" ? broadFindings(team, config) : []),
  ];
  const fresh = [...new Map(found.map((finding) => [`finding/${finding.key}`, finding.text]))]
    .filter(([key]) => readMemo(store, key) === undefined)
    .slice(0, MAX_FINDINGS);
  const agreed = fresh.length > 0 ? await agreeTerms({ settings, scope: "request", options }) : undefined;
  if (agreed) {
    const known = listItems(store, OPEN, MAX_KNOWN_TITLES).map((item) => item.title);
    const start = {
      id: newId(store, "d"),
      target: withEarlierSprints(store, target),
      known,
      needsApproval: config.sprint.approve_discovered,
    };
    scheduler.start(newDiscovery({ ...agreed.terms, ...start, findings: fresh.map(([, text]) => clip(text, 1_500)) }));
  }
  store.transaction(() => {
    for (const [key] of fresh) writeMemo(store, key, true);
    if (fresh.length < MAX_FINDINGS) writeMemo(store, "scanned-commit", target.base);
  });
}

async function runDiscoveryActions(team: Team, config: Config, options: RunOptions): Promise<void> {
  for (const name of config.sprint.discovery_actions) {
    const { work = "" } = await executeAction(team, {
      type: "execute",
      name,
      params: {},
      options,
      cwd: team.daemon?.cwd,
    });
    await team.scheduler.settled(work);
  }
}

function failedRequests({ runtime: { store } }: Team): Found[] {
  return listWork(store, { kind: "request", statuses: ["blocked", "failed"], limit: MAX_FINDINGS })
    .filter(({ cause }) => !NOT_FAULTS.includes(cause ?? ""))
    .map(({ id, title, reason }) => ({ key: id, text: `The request "${title}" was not finished: ${reason}` }));
}

function broadFindings({ runtime: { store }, daemon }: Team, config: Config): Found[] {
  const actions = listWork(store, { kind: "action", limit: MAX_FINDINGS }).map(({ id }) => loadWork(store, id));
  return [
    ...config.sprint.discovery_actions.flatMap((name) => {
      const newest = actions.find((work) => work.kind === "action" && work.name === name);
      const result = newest?.kind === "action" ? newest.result : undefined;
      if (!result || result.status === "passed") return [];
      // Times and counts differ from run to run of the same failure.
      const output = clip(result.output, 1_200);
      return {
        key: `${name}/${output.replace(/\d+/g, "")}`,
        text: `The action ${name} fails. ${describeExit(result)}\n${output}`,
      };
    }),
    ...failedSteps(store, MAX_FINDINGS)
      .filter(({ outcome }) => !NOT_FAULTS.includes(outcome))
      .map(({ name, outcome, summary }) => ({
        key: `${name}/${outcome}`,
        text: `The step ${name} failed: ${summary}`,
      })),
    ...(daemon?.errors() ?? []).map((message) => ({
      key: message.replace(/\d+/g, ""),
      text: `The log has this error: ${message}`,
    })),
  ];
}
