import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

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
};

/** The preset's rule passes over keys that are short, encrypted, PGP's, or split into string literals. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----).){1,20000}-----END /gs;

/** The preset takes any long name after `vcr_` for a token of Vercel's. Its real ones are random, and so have digits. */
const IDENTIFIER = /^vc[a-z]_[A-Za-z]+$/;

const KIND_NAMES: Record<string, string> = {
  anthropic: "Anthropic key",
  aws: "AWS key",
  basicauth: "password in a URL",
  "database-connection-string": "password in a URL",
  github: "GitHub token",
  openai: "OpenAI key",
  stripe: "Stripe key",
};

/** The rule that obeys `secretlint-disable` comments is left out, since the text being scanned is not trusted. */
const config = {
  rules: rules
    .filter(({ meta }) => !/-(filter-comments|privatekey)$/.test(meta.id))
    .map((rule) => ({ id: rule.meta.id, rule })),
};

export async function findSecrets(text: string): Promise<Secret[]> {
  const { messages } = await lintSource({
    // The name turns on the rule for `_authToken=`. secretlint would drop a BOM, and give each range one too low.
    source: { content: text.replace(/^\uFEFF/, " "), filePath: ".npmrc", contentType: "text" },
    options: { config, noPhysicFilePath: true },
  });
  const found = messages.map(({ ruleId, range: [start, end], data }): Secret => {
    const rule = ruleId.replace("@secretlint/secretlint-rule-", "");
    const kind = KIND_NAMES[rule] ?? `${rule} token`;
    // Some rules give a range that starts at the variable's name, and so ends before the value does.
    const value = Object.values(data ?? {}).findLast((item) => typeof item === "string") ?? "";
    const at = text.slice(start, end + 256).indexOf(value);
    const span: [number, number] = value && at >= 0 ? [start + at, start + at + value.length] : [start, end];
    return { kind, spans: /\n/.test(text.slice(...span)) || IDENTIFIER.test(value) ? [] : [span] };
  });
  const more = Object.entries(MORE_KINDS).flatMap(([kind, pattern]) =>
    [...text.matchAll(pattern)].map(({ 0: key, index }): Secret => ({ kind, spans: [[index, index + key.length]] })),
  );
  const keys = text
    .matchAll(PRIVATE_KEY)
    .map(({ 0: block, index }): Secret => ({ kind: "private key", spans: keyMaterial(block, index) }));
  return [...found, ...more, ...keys].filter(({ spans }) => spans.length > 0);
}

/** Only the base64 is hidden, or two comments that look like a key's ends would hide all the code between them. */
function keyMaterial(block: string, offset: number): Secret["spans"] {
  if (!/[A-Za-z0-9+/]{40}/.test(block)) return [];
  const runs = block.matchAll(/[A-Za-z0-9+/=]{40,}|(?<=^[ \t]{0,40}["']?|\\n)[A-Za-z0-9+/=]+(?=\r?$|\\[rn])/gm);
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
