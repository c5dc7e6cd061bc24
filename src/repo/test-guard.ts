import { posix } from "node:path";
import type { FileChange, Gate, GuardedChange } from "../workflow/evidence.ts";
import type { Clone } from "./clone.ts";
import { type Reach, reachOf } from "./command-reach.ts";
import { languageOf } from "./guard/languages.ts";
import { outline } from "./guard/outline.ts";
import {
  checkerConfig,
  mixedConfig,
  prose,
  redirected,
  runnerConfig,
  runnerKeys,
  testData,
  testFile,
} from "./guard/rules.ts";
import { inlineTests, weakening } from "./guard/test-code.ts";
import { changedKeys, readPackage, runsInstallScripts, shapesInstall, sourcesOf } from "./manifests.ts";
import { foldersOf } from "./paths.ts";

interface Comparison {
  clone: Clone;
  from: string;
  to: string;
  gates: readonly Gate[];
}

const limits = { hunkCharacters: 4000, filesWithHunks: 40, fileCharacters: 2_000_000 };
const verbs = { added: "adds", modified: "changes", deleted: "deletes" };

/** Every change between two trees that could make the gates pass without making the code right. */
export async function guardedChanges(comparison: Comparison): Promise<GuardedChange[]> {
  const { clone, from, to } = comparison;
  const changes = await clone.changes(from, to);
  const reached = await reachOfGates(comparison, changes);
  const guarded: GuardedChange[] = [];
  for (const change of changes) {
    const reason = await reasonFor(comparison, change, reached);
    if (!reason) continue;
    const { path } = change;
    const hunks = guarded.length < limits.filesWithHunks ? clip(await clone.diff(from, to, { paths: [path] })) : "";
    guarded.push({ path, reason, hunks });
  }
  return guarded;
}

/** What the gates run, before or after the change. A gate that the change itself brings has nothing to lose. */
async function reachOfGates({ clone, from, to, gates }: Comparison, changes: readonly FileChange[]): Promise<Reach[]> {
  const folders = new Set(changes.flatMap(({ path }) => foldersOf(path)));
  const reach = (tree: string, command: string) => reachOf({ clone, tree, commands: [command], folders });
  // Set-up runs the install scripts, which could patch a test runner.
  const reached = await Promise.all([from, to].map((tree) => reach(tree, runsInstallScripts)));
  for (const command of new Set(["npm test", ...gates.map((gate) => gate.command)])) {
    const before = await reach(from, command);
    reached.push(before);
    if (before.scripts.size + before.executed.size > 0) reached.push(await reach(to, command));
  }
  return reached;
}

async function reasonFor(comparison: Comparison, change: FileChange, reached: Reach[]): Promise<string | undefined> {
  const { path, status } = change;
  const verb = verbs[status];
  if (testData.test(path)) return status === "added" ? undefined : dataReason(comparison, change);
  if (runnerConfig.some((pattern) => pattern.test(path))) return `${verb} the configuration of the tests`;
  const checker = Object.entries(checkerConfig).find(([, file]) => file.test(path))?.[0];
  if (checker && reached.some(({ words }) => words.has(checker))) return `${verb} the configuration of ${checker}`;
  if (posix.basename(path) === "package.json") return packageReason(comparison, change, reached);
  const mixed = mixedConfig.find(({ file }) => file.test(path));
  if (mixed) {
    const [before, after] = (await readBoth(comparison, path)).map((text) => guardedLines(text, mixed.isGuarded));
    return before === after ? undefined : "changes the configuration of the tests";
  }
  const isTest = testFile.some((pattern) => pattern.test(path)) && !prose.test(path) && !shapesInstall(path);
  // A test that a gate names may gain cases. A shell script may not, since any line of it can change what runs.
  if (reached.some(({ executed }) => executed.has(path)) && !(isTest && /\.([cm]?[jt]s|py|rb|bats)$/.test(path))) {
    return `${verb} a file that a gate runs`;
  }
  if (isTest && status === "deleted") return "deletes a test file";
  return isTest || path.endsWith(".rs") ? codeReason(comparison, change, isTest) : undefined;
}

async function codeReason(comparison: Comparison, change: FileChange, isTest: boolean): Promise<string | undefined> {
  const language = languageOf(change.path);
  if (!language) return change.status === "added" ? undefined : dataReason(comparison, change);
  const modes = await Promise.all(
    [comparison.from, comparison.to].map(async (tree) => (await comparison.clone.entries(tree)).get(change.path)?.mode),
  );
  if (isTest && modes[0] === "100755" && modes[1] !== modes[0]) return "makes a test no longer executable";
  const texts = await readBoth(comparison, change.path);
  if (!isTest && !texts.some((text) => text.includes("test"))) return undefined;
  if (texts.some((text) => text.length > limits.fileCharacters))
    return "changes a test file that is too large to check";
  const [before = [], after = []] = texts
    .map((text) => outline(text, language))
    .map((all) => (isTest ? all : inlineTests(all)));
  return weakening(before, after, language);
}

async function dataReason(comparison: Comparison, { path, status, deleted }: FileChange): Promise<string | undefined> {
  if (status === "modified" && deleted === 0 && /\.(snap|snapshot)$/.test(path)) {
    const [before = [], after = []] = (await readBoth(comparison, path)).map((text) =>
      text.split(/^(?=exports\[)/m).map((snapshot) => snapshot.trim()),
    );
    const kept = new Set(after);
    if (before.every((snapshot) => kept.has(snapshot))) return undefined;
  }
  return `${verbs[status]} a fixture or snapshot`;
}

async function packageReason({ clone, from, to }: Comparison, change: FileChange, reached: Reach[]) {
  const [before, after] = await Promise.all([from, to].map((tree) => readPackage(clone, tree, change.path)));
  // A new package's own tests are new tests.
  if (change.status === "added" && change.path !== "package.json") return undefined;
  const scripts = changedKeys(before?.scripts, after?.scripts).filter((name) =>
    reached.some((reach) => reach.scripts.has(name)),
  );
  if (scripts.length > 0) return `changes the ${scripts.join(", ")} script`;
  const keys = changedKeys(before, after, runnerKeys);
  if (keys.length > 0) return `changes the ${keys.join(", ")} configuration`;
  const workspaces = JSON.stringify(after?.workspaces ?? []);
  const listed = JSON.stringify(before?.workspaces ?? []).match(/"[^"]*"/g) ?? [];
  if (!listed.every((pattern) => workspaces.includes(pattern))) return "drops a workspace";

  const [old, now] = [sourcesOf(before), sourcesOf(after)];
  const swapped = changedKeys(old, now).find((name) => name in old && redirected.test(String(now[name])));
  return swapped && `replaces the package ${swapped} with another`;
}

function readBoth({ clone, from, to }: Comparison, path: string): Promise<string[]> {
  return Promise.all([from, to].map(async (tree) => (await clone.readFile(tree, path)) ?? ""));
}

function guardedLines(text: string, isGuarded: (section: string, line: string) => boolean): string {
  let section = "";
  const guarded: string[] = [];
  for (const line of text.split("\n").map((raw) => raw.trim())) {
    if (/^\[+[\w"'.: -]+\]+\s*(#.*)?$/.test(line)) section = line.replace(/[\s"']|#.*/g, "");
    else if (line !== "" && !line.startsWith("#") && isGuarded(section, line)) guarded.push(`${section} ${line}`);
  }
  return guarded.join("\n");
}

/** The start and the end: a harmless first hunk must not be all that the planner sees. */
function clip(diff: string): string {
  const half = limits.hunkCharacters / 2;
  const hidden = diff.length - limits.hunkCharacters;
  return hidden <= 0 ? diff : `${diff.slice(0, half)}\n[${hidden} characters left out]\n${diff.slice(-half)}`;
}
