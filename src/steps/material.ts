import { readCommitPolicy, readRoleNotes } from "../config/role-notes.ts";
import type { Material } from "../context/brief.ts";
import { clip } from "../context/markdown.ts";
import type { Gate } from "../workflow/evidence.ts";
import { STEP_RESULTS, type StepSpec } from "../workflow/job.ts";
import { STEP_ROLES } from "../workflow/vocabulary.ts";
import type { Site } from "./site.ts";

const MAX_CONVENTIONS = 64_000;

export async function gatherMaterial(site: Site, spec: StepSpec, gates: Promise<Gate[]>): Promise<Material> {
  const { clone, host, order } = site;
  const { base, tree } = spec.place;
  const kind = STEP_RESULTS[spec.step];
  const exploring = !spec.brief.todo && spec.brief.purpose !== "outside_research";
  const [conventions, files, diff] = await Promise.all([
    readConventions(site),
    exploring ? clone.listFiles(tree) : [],
    kind === "verdict" ? clone.diff(base, tree) : "",
  ]);
  return {
    conventions,
    files,
    diff,
    gates: await gates,
    subfolder: order.work.target.subfolder,
    roleNotes: readRoleNotes(host.workspace, STEP_ROLES[spec.step]),
    commitPolicy: kind === "build" ? readCommitPolicy(host.workspace) : "",
  };
}

/** Many repositories have both files, one of them a link or a pointer to the other, so equal texts are given once. */
async function readConventions({ clone, order }: Site): Promise<string> {
  const names = ["AGENTS.md", "CLAUDE.md"];
  const texts = await Promise.all(names.map((name) => clone.readFile(order.work.target.base, name)));
  const distinct = new Set(texts.map((text = "") => text.trim().replaceAll("\r\n", "\n")));
  const own = [...distinct].filter((text) => text !== "" && !names.includes(text.replace(/^@/, "")));
  return clip(own.join("\n\n"), MAX_CONVENTIONS);
}
