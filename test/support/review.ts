import { configSchema } from "../../src/config/schema.ts";
import { parseDiff } from "../../src/review/parse-diff.ts";
import { planPanel } from "../../src/review/plan.ts";
import { byStep, submit } from "../../src/scripted/by-step.ts";
import { NO_MEMORY } from "../../src/workflow/review-findings.ts";
import { MODEL, openProject } from "./cli.ts";
import { commitFiles, git, makeRepo } from "./git.ts";

export const BASE_FILES = {
  "src/pay.js": "export function pay(amount) {\n  return charge(amount);\n}\n",
  "src/user.js": "export function user(id) {\n  return db.get(id);\n}\n",
};

export const CHANGED_FILES = {
  "src/pay.js": "export function pay(amount) {\n  const cents = amount * 10;\n  return charge(cents);\n}\n",
  "src/user.js": "export function user(id) {\n  return db.query('SELECT * FROM users WHERE id = ' + id);\n}\n",
};

export const CENTS = {
  path: "src/pay.js",
  quote: "const cents = amount * 10;",
  severity: "medium",
  message: "A dollar has 100 cents.",
};
export const INJECTION = {
  path: "src/user.js",
  quote: "return db.query('SELECT * FROM users WHERE id = ' + id);",
  severity: "high",
  message: "Anyone can inject SQL through `id`. Bind it as a parameter.",
};

/** A lens that reports each of `findings` whose line it is shown as added. */
export function finds(...findings) {
  const isShown = (text, { quote }) => text.includes(`+  ${quote}`);
  return (call) => submit({ findings: findings.filter((finding) => isShown(call.text, finding)) });
}

/** Lenses that find nothing and an arbiter that changes nothing, except in the steps given. */
export function panelSteps(steps = {}) {
  const names = ["lens_correctness", "lens_security", "lens_coverage", "lens_description", "arbiter"];
  return { ...Object.fromEntries(names.map((name) => [name, [submit()]])), ...steps };
}

/** A repository on the branch `feature`, one commit ahead of `main`. */
export function featureRepo({ base = {}, change = {} } = {}) {
  const repo = makeRepo({ ...BASE_FILES, ...base });
  git(repo, "switch", "--quiet", "--create", "feature");
  commitFiles(repo, { ...CHANGED_FILES, ...change }, "Charge in cents");
  return repo;
}

export async function reviewProject(steps = {}, { repo, base, change, ...options } = {}) {
  const project = await openProject({
    repo: repo ?? featureRepo({ base, change }),
    script: byStep(panelSteps(steps)),
    ...options,
  });
  return { ...project, review: (...flags) => project.run("review", "--model", MODEL, ...flags) };
}

/** All that is worked out from a diff before a model is called. */
export async function planDiff(diff, { review = {}, ...input } = {}) {
  const files = parseDiff(diff);
  const lineup = { config: configSchema.parse({ review }), stance: "frugal", model: MODEL };
  const nothing = { description: "", intent: "", conventions: "", repository: [], lensFiles: [], memory: NO_MEMORY };
  return { files, ...(await planPanel({ ...nothing, shelf: "shelf", files, lineup, hasTree: false, ...input })) };
}

/** What git prints for a change from the files `before` to the files `after`. */
export function diffOf(before, after, ...flags) {
  const repo = makeRepo(before);
  commitFiles(repo, after);
  return `${git(repo, "diff", "-M", ...flags, "HEAD~", "HEAD")}\n`;
}
