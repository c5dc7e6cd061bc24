export type { Agent, AgentHost, AgentTask } from "./agents/agent.ts";
export { type History, maskingPays } from "./context/compaction.ts";
export type { Update } from "./coordinator/updates.ts";
export { TightshipError } from "./errors.ts";
export type { Extensions } from "./library/extensions.ts";
export { openTeam, type Team, type TeamOptions, type WorkOptions } from "./library/team.ts";
export type { LiveView } from "./ui/live/live.ts";
export type { WorkView } from "./ui/work-view.ts";
export { JobError } from "./workflow/failure.ts";
