import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

// Its profiler keeps the marks of every scan and searches them all at each new one, so a daemon would slow without end.
secretLintProfiler.mark = () => {};

export const MASK = "[masked secret]";

export interface Secret {
  /** Such as "GitHub token". */
  kind: string;
  /** The stretches of the text to hide, none of which spans lines. */
  spans: [start: number, end: number][];
}

/** What secretlint's preset lacks, among them the keys that Tightship itself is given. */
const MORE_KINDS: Record<string, RegExp> = {
  "Anthropic key": /\bsk-ant-[a-z]+\d\d-[\w-]{32,}/g,
  "Google API key": /\bAIza[\w-]{35}(?![\w-])/g,
  "AWS access key id": /\b(?:AKIA|ASIA)(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}\b/g,
  "Discord bot token": /(?<![\w-])[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,38}(?![\w-])/g,
  "Stripe key": /\b[rs]k_live_[A-Za-z0-9]{24,}/g,
};

const KIND_NAMES: Record<string, string> = {
  aws: "AWS key",
  basicauth: "password in a URL",
  github: "GitHub token",
  openai: "OpenAI key",
  privatekey: "private key",
};

/** The rule that obeys `secretlint-disable` comments is left out, since the text being scanned is not trusted. */
const config = {
  rules: rules.filter(({ meta }) => !meta.id.endsWith("filter-comments")).map((rule) => ({ id: rule.meta.id, rule })),
};

export async function findSecrets(text: string): Promise<Secret[]> {
  const { messages } = await lintSource({
    // The name turns on the rule for `_authToken=`.
    source: { content: text, filePath: ".npmrc", contentType: "text" },
    options: { config, noPhysicFilePath: true },
  });
  const found = messages.map(({ ruleId, range: [start, end], data }): Secret => {
    const rule = ruleId.replace("@secretlint/secretlint-rule-", "");
    const kind = KIND_NAMES[rule] ?? `${rule} token`;
    if (rule === "privatekey") return { kind, spans: keyMaterial(text.slice(start, end), start) };
    // Some rules give a range that starts at the variable's name, and so ends before the value does.
    const value = Object.values(data ?? {}).findLast((item) => typeof item === "string") ?? "";
    const at = text.slice(start, end + 256).indexOf(value);
    const span: [number, number] = value && at >= 0 ? [start + at, start + at + value.length] : [start, end];
    return { kind, spans: /\n/.test(text.slice(...span)) ? [] : [span] };
  });
  const more = Object.entries(MORE_KINDS).flatMap(([kind, pattern]) =>
    [...text.matchAll(pattern)].map(({ 0: key, index }): Secret => ({ kind, spans: [[index, index + key.length]] })),
  );
  return [...found, ...more].filter(({ spans }) => spans.length > 0);
}

/** Only the base64 is hidden, or two comments that look like a key's ends would hide all the code between them. */
function keyMaterial(block: string, offset: number): Secret["spans"] {
  if (!/[A-Za-z0-9+/]{40}/.test(block)) return [];
  const runs = block.matchAll(/[A-Za-z0-9+/=]{40,}|(?<=^|\\n)[A-Za-z0-9+/=]+(?=\r?$|\\n)/gm);
  return [...runs].map(({ 0: run, index }) => [offset + index, offset + index + run.length]);
}

/** Keeps the number of lines. */
export function hideSecrets(text: string, secrets: readonly Secret[]): string {
  const parts: string[] = [];
  let from = 0;
  for (const [start, end] of secrets.flatMap(({ spans }) => spans).sort(([a], [b]) => a - b)) {
    if (start >= from) parts.push(text.slice(from, start), MASK);
    from = Math.max(from, end);
  }
  return parts.join("") + text.slice(from);
}

export async function maskSecrets(text: string): Promise<string> {
  return hideSecrets(text, await findSecrets(text));
}

/** For many short texts, since each scan has a fixed cost. */
export async function maskEach(texts: readonly string[]): Promise<string[]> {
  const lines = (await maskSecrets(texts.join("\n"))).split("\n").reverse();
  return texts.map((text) =>
    text
      .split("\n")
      .map(() => lines.pop())
      .join("\n"),
  );
}
