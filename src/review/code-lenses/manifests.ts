import type { DiffFile, DiffLine } from "../diff.ts";

/**
 * How each ecosystem declares a dependency on one line. A diff holds only a few lines around a change, so the section
 * that a line is in may be unknown, and the line's own look must then decide.
 */
interface Format {
  file: RegExp;
  lockfiles: string[];
  /** Matches a line that opens or closes a section, with the name of the one that it opens. */
  section?: RegExp;
  read(text: string, section: string | undefined): { name: string; spec: string } | undefined;
  /** Whether any future release would satisfy it. */
  isUnpinned(spec: string, section: string | undefined): boolean;
}

const pair = (pattern: RegExp, text: string) => {
  const [, name, spec = ""] = pattern.exec(text) ?? [];
  return name ? { name, spec: spec.trim() } : undefined;
};
const hasNoCeiling = (spec: string) => !/\d/.test(spec) || (/>/.test(spec) && !/<|~|==/.test(spec));

const NPM_SPEC =
  /^([\^~<>= ]*v?\d+(\.[\dx*]|$| )|\*$|(latest|next)$|(git|github|gitlab|https?|file|link|npm)[:+]|[\w-]+\/[\w.-]+#)/;
const NOT_A_PACKAGE =
  /^(version|node|npm|yarn|pnpm|vscode|url|homepage|bugs|funding|repository|registry|\$schema|tag|edition|resolver|rust-version|(requires-)?python|documentation)$/i;
const REQUIREMENT = /^([A-Za-z0-9][\w.-]*)(?:\[[^\]]*\])?\s*((?:[<>=!~@][^;#]*)?)(?:[;#].*)?$/;

function tomlEntry(text: string, section: string | undefined) {
  const entry = pair(/^\s*"?([\w-]+)"?\s*=\s*("[^"]*"|\{.*\})/, text);
  if (!entry || NOT_A_PACKAGE.test(entry.name)) return undefined;
  const looksLikeOne = /^"[\^~<>=*\d]|^\{.*\b(version|git|path)\s*=/.test(entry.spec);
  return (section === undefined ? looksLikeOne : /dependencies$/.test(section)) ? entry : undefined;
}

const FORMATS: Format[] = [
  {
    file: /(^|\/)package\.json$/,
    lockfiles: ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
    section: /^\s*(?:"([^"]+)"\s*:\s*[{[]\s*$|[}\]])/,
    read(text, section) {
      const entry = pair(/^\s*"([^"]+)"\s*:\s*"([^"]*)"/, text);
      if (section !== undefined) return /dependencies$|^(overrides|resolutions)$/i.test(section) ? entry : undefined;
      return entry && NPM_SPEC.test(entry.spec) && !NOT_A_PACKAGE.test(entry.name) ? entry : undefined;
    },
    isUnpinned: (spec, section) => section !== "peerDependencies" && !spec.includes(":") && hasNoCeiling(spec),
  },
  {
    file: /(^|\/)([\w.-]*requirements[\w.-]*|requirements\/[\w.-]+)\.txt$/,
    lockfiles: [],
    read: (text) =>
      pair(REQUIREMENT, text.replace(/\s*\\$/, "").trim()) ??
      pair(/^\s*(?:-e\s+)?(?=[\w+]+:\/\/)(?=.*?(?:#egg=|\/)([\w.-]+)(?:@[^/#]*)?\s*$)(.*)/, text) ??
      pair(/^\s*(-i|--(?:extra-)?index-url)[ =](.*)/, text),
    isUnpinned: hasNoCeiling,
  },
  {
    file: /(^|\/)pyproject\.toml$/,
    lockfiles: ["uv.lock", "poetry.lock", "pdm.lock"],
    section: /^\[+([^\]]+)\]|^([\w-]+)\s*=\s*\[\s*$/,
    read(text, section) {
      const listed = pair(REQUIREMENT, /^\s+["'](.*)["'],?\s*(#.*)?$/.exec(text)?.[1] ?? "");
      if (!listed) return tomlEntry(text, section);
      return listed.spec || section === "dependencies" ? listed : undefined;
    },
    // A package states only its lower bounds, and leaves the rest to a lockfile.
    isUnpinned: (spec) => !/\d|path/.test(spec),
  },
  {
    file: /(^|\/)Cargo\.toml$/,
    lockfiles: ["Cargo.lock"],
    section: /^\[+([^\]]+)\]/,
    read: tomlEntry,
    isUnpinned: (spec) => !/workspace|path/.test(spec) && hasNoCeiling(spec),
  },
  {
    file: /(^|\/)go\.mod$/,
    lockfiles: ["go.sum"],
    read: (text) =>
      pair(/^\s*(?:require\s+|replace\s+)?([\w-]+\.[\w./~-]+)\s+((?:v\d|=>).*?)(?:\/\/ indirect)?$/, text),
    isUnpinned: () => false,
  },
  {
    file: /(^|\/)Gemfile$/,
    lockfiles: ["Gemfile.lock"],
    read: (text) => pair(/^\s*gem\s+["']([^"']+)["'],?([^#]*)/, text),
    isUnpinned: hasNoCeiling,
  },
];

export interface Declared {
  name: string;
  spec: string;
  line: DiffLine;
  unpinned: boolean;
}

/** The dependencies on a manifest's added and removed lines. Undefined for any other file. */
export function readManifest(file: DiffFile): { declared: Declared[]; lockfiles: string[] } | undefined {
  const format = FORMATS.find(({ file: name }) => name.test(file.path));
  if (!format) return undefined;
  const declared = file.hunks.flatMap(({ lines, newStart }) => {
    let section = newStart <= 1 ? "" : undefined;
    return lines.flatMap((line) => {
      const text = line.text.slice(0, 500);
      const opens = format.section?.exec(text);
      if (opens) section = opens[1] ?? opens[2] ?? "";
      const entry = opens || line.sign === " " ? undefined : format.read(text, section);
      return entry ? { ...entry, line, unpinned: format.isUnpinned(entry.spec, section) } : [];
    });
  });
  return { declared, lockfiles: format.lockfiles };
}
