import type { Material } from "../context/brief.ts";
import { CONVENTION_FILES, joinConventions, MAX_CONVENTIONS } from "../context/conventions.ts";
import { clip } from "../context/markdown.ts";
import type { Gate } from "../workflow/evidence.ts";
import { STEP_RESULTS, type StepSpec } from "../workflow/job.ts";
import { STEP_ROLES } from "../workflow/vocabulary.ts";
import type { Site } from "./site.ts";

export async function gatherMaterial(site: Site, spec: StepSpec, gates: Gate[]): Promise<Omit<Material, "skills">> {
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
    gates,
    subfolder: order.work.target.subfolder,
    roleNotes,
    journal,
    attachments: [...attachments, ...researched],
    commitPolicy,
  };
}

export async function readConventions({ clone, order }: Site): Promise<string> {
  return joinConventions(
    await Promise.all(CONVENTION_FILES.map((name) => clone.readFile(order.work.target.base, name))),
  );
}

/** A tracked config can name any path, so only the repository's own files and the workspace's Markdown are read. */
function researchFiles({ clone, host }: Site, tree: string) {
  const read = async (name: string) => {
    const text = (await clone.readFile(tree, name)) ?? (await host.files.notes(name));
    return { name, text: text ? clip(text, MAX_CONVENTIONS) : "(This file was not found.)" };
  };
  return Promise.all(host.config.research_defaults.files.map(read));
}
