import { posix } from "node:path";
import { makeRules } from "./makefile.ts";
import type { Package } from "./manifests.ts";
import { quoted } from "./paths.ts";

/** One folder of a tree. Names are relative to it. */
export interface Project {
  files: string[];
  has(name: string): boolean;
  /** In this folder or one above it. */
  hasAbove(name: string): boolean;
  /** Empty if there is no such file. */
  read(name: string): Promise<string>;
  readPackage(): Promise<Package | undefined>;
}

export interface Commands {
  setup?: string;
  gate?: string;
}

interface Ecosystem {
  manifests: string[];
  detect(project: Project, manifest: string): Promise<Commands>;
  /** Tried only when none before it gave a gate. */
  fallback?: boolean;
}

export const ecosystems: Ecosystem[] = [
  { manifests: ["package.json"], detect: node },
  { manifests: ["pyproject.toml", "setup.py", "requirements.txt", "pytest.ini"], detect: python },
  { manifests: ["Cargo.toml"], detect: rust },
  { manifests: ["go.mod"], detect: go },
  { manifests: ["GNUmakefile", "makefile", "Makefile"], detect: make, fallback: true },
];

/** Each installs what the lockfile says, but updates it for a new dependency, where `npm ci` and its kin refuse. */
const npm = {
  name: "npm",
  lockfiles: ["package-lock.json"],
  setup: "npm install --no-audit --no-fund",
  gate: "npm test",
};
const nodeManagers = [
  { name: "pnpm", lockfiles: ["pnpm-lock.yaml"], setup: "pnpm install --no-frozen-lockfile", gate: "pnpm test" },
  { name: "bun", lockfiles: ["bun.lock", "bun.lockb"], setup: "bun install", gate: "bun run test" },
  npm,
  {
    name: "yarn",
    lockfiles: ["yarn.lock"],
    setup: "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install",
    gate: "yarn test",
  },
];

async function node(project: Project, manifest: string): Promise<Commands> {
  const found = await project.readPackage();
  const { setup, gate } =
    nodeManagers.find(({ name }) => String(found?.packageManager).startsWith(`${name}@`)) ??
    nodeManagers.find(({ lockfiles }) => lockfiles.some(project.has)) ??
    nodeManagers.find(({ lockfiles }) => lockfiles.some(project.hasAbove)) ??
    npm;
  // A broken manifest must not pass for one without tests. The gate is red, and says what is wrong with it.
  if (!found) return { gate: /"test"\s*:/.test(await project.read(manifest)) ? gate : undefined };
  const lists = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "workspaces"];
  const installs = lists.some((key) => Object.keys(found[key] ?? {}).length > 0) || project.has("pnpm-workspace.yaml");
  return { setup: installs ? setup : undefined, gate: isPlaceholder(found.scripts.test) ? undefined : gate };
}

/** Whether a test script runs nothing, like the one that `npm init` writes. */
function isPlaceholder(script = ""): boolean {
  return /^(echo\b[^&;|]*((&&|;)\s*exit \d+)?|)$/.test(script.trim());
}

async function python(project: Project): Promise<Commands> {
  const pyproject = await project.read("pyproject.toml");
  const runner = await pythonRunner(project, pyproject);
  const sources = project.files.some((path) => /^src\/.*\.py$/.test(path)) ? "PYTHONPATH=src " : "";
  // The same command with and without an environment, so that it still holds when a todo adds the first dependency.
  const gate = runner && `PATH="$PWD/.venv/bin:$PATH" ${sources}python3 -m ${runner}`;
  if (project.has("uv.lock")) return { setup: "uv sync --all-extras", gate };
  if (project.has("poetry.lock")) {
    return {
      setup: "export POETRY_VIRTUALENVS_IN_PROJECT=true && (poetry install || (poetry lock && poetry install))",
      gate,
    };
  }
  const testLists = (table: string) => {
    const section = pyproject.split(/^(?=\[)/m).find((text) => text.startsWith(`[${table}]`)) ?? "";
    return [...section.matchAll(/^(tests?|testing|dev)\s*=/gm)].map(([, name]) => name);
  };
  const extras = testLists("project.optional-dependencies");
  const declares = /^dependencies\s*=\s*\[\s*[^\s\]]|^\[tool\.poetry\.dependencies\]|^dynamic\s*=.*dependencies/m;
  const isPackage =
    extras.length > 0 || declares.test(pyproject) || (await project.read("setup.py")).includes("install_requires");
  const groups = testLists("dependency-groups").map((name) => `--group ${name}`);
  const wanted = [
    ...(isPackage ? [`-e ${quoted(extras.length > 0 ? `.[${extras.join()}]` : ".")}`] : []),
    ...groups,
    ...project.files
      .filter((path) => /^((dev|test)[-_])?requirements([-_](dev|tests?))?\.txt$/.test(path))
      .map((path) => `-r ${path}`),
  ];
  if (wanted.length === 0) return { gate };
  if (runner === "pytest") wanted.push("pytest");
  // Older versions of pip do not know dependency groups.
  const installs = [...(groups.length > 0 ? ["--upgrade pip"] : []), wanted.join(" ")];
  return {
    setup: ["python3 -m venv .venv", ...installs.map((what) => `.venv/bin/pip install ${what}`)].join(" && "),
    gate,
  };
}

/** Pytest runs both styles. Unittest is chosen only where it finds every test, and nothing asks for pytest. */
async function pythonRunner(project: Project, pyproject: string): Promise<string | undefined> {
  const tests = project.files.filter((path) => /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(path));
  const [first] = tests;
  if (!first) return undefined;
  const folder = posix.dirname(first);
  const isPlain = tests.length <= 20 && tests.every((path) => path.startsWith(posix.join(folder, "test_")));
  if (
    !isPlain ||
    pyproject.includes("pytest") ||
    project.files.some((path) => /(conftest\.py|pytest\.ini)$/.test(path))
  ) {
    return "pytest";
  }
  for (const path of tests) {
    const text = await project.read(path);
    if (!text.includes("TestCase") || /pytest|^def test/m.test(text)) return "pytest";
  }
  return `unittest discover -s ${quoted(`./${folder}`)}${project.has(`${folder}/__init__.py`) ? " -t ." : ""}`;
}

async function rust(project: Project, manifest: string): Promise<Commands> {
  const text = await project.read(manifest);
  const isWorkspace = /^\s*\[workspace\]/m.test(text);
  const fetches = isWorkspace || /dependencies(\.[\w-]+)?\]\s*(#.*\s+)*[\w"]/.test(text);
  return { setup: fetches ? "cargo fetch" : undefined, gate: isWorkspace ? "cargo test --workspace" : "cargo test" };
}

async function go(project: Project, manifest: string): Promise<Commands> {
  const fetches = /^require\b/m.test(await project.read(manifest)) && !project.has("vendor/modules.txt");
  // Unlike `go mod download`, this also writes the checksums of a new dependency.
  return { setup: fetches ? "go list -mod=mod -e -deps -test ./... >/dev/null" : undefined, gate: "go test ./..." };
}

async function make(project: Project, manifest: string): Promise<Commands> {
  const rules = makeRules(await project.read(manifest));
  const target = ["test", "tests", "check"].find((name) => rules.has(name));
  // With a `test` folder and no .PHONY, make finds the target up to date, and passes without running anything.
  const shadowed =
    project.files.some((file) => file.split("/")[0] === target) && !rules.get(".PHONY")?.needs.includes(target ?? "");
  return { gate: target && `make ${shadowed ? "-B " : ""}${target}` };
}
