import type { Material } from "../context/brief.ts";
import { clip } from "../context/markdown.ts";
import type { Gate } from "../workflow/evidence.ts";
import { STEP_RESULTS, type StepSpec } from "../workflow/job.ts";
import { STEP_ROLES } from "../workflow/vocabulary.ts";
import type { Site } from "./site.ts";

const MAX_CONVENTIONS = 64_000;

export async function gatherMaterial(
  site: Site,
  spec: StepSpec,
  gates: Promise<Gate[]>,
): Promise<Omit<Material, "skills">> {
  const { clone, host, order } = site;
  const { base, tree } = spec.place;
  const kind = STEP_RESULTS[spec.step];
  const exploring = !spec.brief.todo && !spec.brief.purpose;
  const role = STEP_ROLES[spec.step];
  const [conventions, files, diff, roleNotes, journal, attachments, researched, commitPolicy] = await Promise.all([
    readConventions(site),
    exploring ? clone.listFiles(tree) : [],
    kind === "verdict" ? clone.diff(base, tree) : "",
    host.files.roleNotes(role),
    host.files.roleJournal(role),
    exploring ? host.files.attachments() : [],
    exploring && kind === "research" ? researchFiles(site, tree) : [],
    kind === "build" ? host.files.commitPolicy() : "",
  ]);
  return {
    conventions,
    files,
    diff,
    gates: await gates,
    subfolder: order.work.target.subfolder,
    roleNotes,
    journal,
    attachments: [...attachments, ...researched],
    commitPolicy,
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

/** A tracked config can name any path, so only the repository's own files and the workspace's Markdown are read. */
function researchFiles({ clone, host }: Site, tree: string) {
  const read = async (name: string) => {
    const text = (await clone.readFile(tree, name)) ?? (await host.files.notes(name));
    return { name, text: text ? clip(text, MAX_CONVENTIONS) : "(This file was not found.)" };
  };
  return Promise.all(host.config.research_defaults.files.map(read));
}
