import type { JobRow } from "../../store/jobs.ts";
import type { Work } from "../../workflow/machines.ts";
import { wentWell } from "../work-text.ts";

/** One stop of the pipeline that a display draws. Several kinds of job may share one. */
export interface Station {
  name: string;
  state: "pending" | "active" | "passed" | "failed";
}

const STATIONS: [RegExp, string][] = [
  [/^research_/, "research"],
  [/^planner_|_advisory$/, "plan"],
  [/^developer_|_guidance$/, "build"],
  [/^(architect_review|panel|arbiter)$|^lens_/, "review"],
  [/^qa_/, "QA"],
  [/^(merge|commit|deliver)$/, "land"],
];

const BUILDING = ["baseline", "research", "plan", "build", "gates", "review", "QA", "land"];
/** What is known to lie ahead. Any other station appears when its first job does. */
const AHEAD: Partial<Record<Work["kind"], string[]>> = { request: BUILDING, sprint: BUILDING };

function stationOf(kind: Work["kind"], job: JobRow): string {
  if (kind === "review") return job.name.replace(/^lens_/, "");
  return STATIONS.find(([pattern]) => pattern.test(job.name))?.[1] ?? job.name.replace(/^squad_/, "");
}

/** `jobs` are oldest first. A station that the work has gone past without a job is left out. */
export function stationsOf(kind: Work["kind"], jobs: readonly JobRow[]): Station[] {
  const states = new Map<string, Station["state"]>((AHEAD[kind] ?? []).map((name) => [name, "pending"]));
  for (const job of jobs) {
    const name = stationOf(kind, job);
    if (job.status === "running") states.set(name, "active");
    else if (job.status !== "stopped" && states.get(name) !== "active")
      states.set(name, wentWell(job) ? "passed" : "failed");
  }
  const stations = [...states].map(([name, state]) => ({ name, state }));
  const reached = stations.findLastIndex(({ state }) => state !== "pending");
  return stations.filter(({ name, state }, index) => state !== "pending" || (index > reached && name !== "research"));
}
