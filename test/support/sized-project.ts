import { submit } from "../../src/scripted/by-step.ts";
import { smallProject } from "./small-project.ts";

/** The workspaces that the timings are taken on: an empty one, a usual one, and ten times that. */
export const SIZES = [
  { name: "small", requests: 1, files: 0 },
  { name: "usual", requests: 1_000, files: 5_000 },
  { name: "large", requests: 10_000, files: 50_000 },
];

/** A small project with this many more files, whose team also reviews. */
export function sizedProject(files, steps = {}) {
  const sources = Array.from({ length: files }, (_, n) => [
    `src/${n % 250}/file-${n}.js`,
    `export const value = ${n};\n`,
  ]);
  const lenses = ["correctness", "security", "coverage", "description"].map((name) => [`lens_${name}`, [submit()]]);
  return smallProject({ ...Object.fromEntries(lenses), ...steps }, { files: Object.fromEntries(sources) });
}
