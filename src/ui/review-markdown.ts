import { createHash } from "node:crypto";
import { formatSpend } from "../cost/spend.ts";
import { plural } from "../plural.ts";
import { rank } from "../workflow/review-findings.ts";
import type { FindingView, ReviewView } from "./review-view.ts";
import { countBySeverity, coverageOf, gapsOf, placeOf } from "./review-words.ts";
import { oneLine } from "./text.ts";

const MAX_MESSAGE = 900;
const MAX_ASIDES = 10;
const ENTITIES: Record<string, string> = { "<": "&lt;", ">": "&gt;", "&": "&amp;" };

/** One line that makes no markup, link, mention or reference to an issue. Spans of code stay, since they are inert. */
function text(written: string, width = MAX_MESSAGE): string {
  const parts = oneLine(written, width).split(/(`[^`]+`)(?!`)/);
  return parts
    .map((part, index) =>
      index % 2 === 1
        ? part.replace(/@(?=everyone|here)/g, "@\u200b")
        : part
            .replace(/[\\`*_[\]~|$]|^[#+=-]/g, "\\$&")
            .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2")
            .replace(/[<>&]/g, (sign) => ENTITIES[sign] ?? sign)
            .replace(/@|#(?=\d)|:(?=\/\/)|\bwww(?=\.)|\bGH-(?=\d)/gi, "$&\u200b"),
    )
    .join("");
}

const code = (written: string, width = 200) => text(`\`${oneLine(written, width).replaceAll("`", "'") || " "}\``);

function linkTo(finding: FindingView, { review, files }: ReviewView): string {
  const { path, line, old_line } = finding;
  const pull = review.pull_request;
  if (path === "") return placeOf(finding);
  if (!pull || !files.some((file) => file.path === path)) return code(placeOf(finding));
  const encoded = path.split("/").map(encodeURIComponent).join("/").replaceAll("(", "%28").replaceAll(")", "%29");
  // GitHub shows a document rendered, and so without lines, unless it is asked for plain.
  const plain = /\.(md|markdown|rst|adoc)$/i.test(path) ? "?plain=1" : "";
  const url = line
    ? `${pull.url.replace(/\/pull\/\d+$/, "")}/blob/${pull.head}/${encoded}${plain}#L${line}`
    : `${pull.url}/files#diff-${createHash("sha256").update(path).digest("hex")}${old_line ? `L${old_line}` : ""}`;
  return `[${code(placeOf(finding))}](${url})`;
}

/** The review as one comment of at most `maxLength` characters. What is cut to fit is always counted. */
export function reviewMarkdown(work: ReviewView, maxLength = Number.POSITIVE_INFINITY): string {
  let room = { findings: work.review.max_findings, asides: MAX_ASIDES, paths: 3_000 };
  for (;;) {
    const markdown = render(work, room);
    const { findings, asides, paths } = room;
    if (markdown.length <= maxLength || findings === 0) return markdown;
    room =
      paths > 10 ? { ...room, paths: paths >> 1 } : { findings: findings >> 1, asides: asides >> 1, paths: paths >> 1 };
  }
}

function render(work: ReviewView, room: { findings: number; asides: number; paths: number }): string {
  const { findings, review } = work;
  const shown = findings.filter(({ severity }) => rank(severity) >= rank(review.min_severity)).slice(0, room.findings);
  const hidden = findings.slice(shown.length);
  const some = (lines: readonly string[], most: number) =>
    [...lines.slice(0, most), ...(lines.length > most ? [`- and ${lines.length - most} more`] : [])].join("\n");
  const folded = (title: string, lines: readonly string[], most: number) =>
    lines.length > 0 && `<details><summary>${title} (${lines.length})</summary>\n\n${some(lines, most)}\n\n</details>`;
  const head = review.pull_request?.head;
  return [
    `### Tightship review: ${headline(work)}`,
    ...review.missing.map(({ lens, reason }) => `> **Missing: ${text(lens)}.** ${text(reason, 300)}`),
    ...review.notes.map((note) => `> ${text(note)}`),
    shown.map((finding) => findingItem(finding, work)).join("\n"),
    hidden.length > 0 && `Not shown: ${countBySeverity(hidden)}.`,
    review.dissent.length > 0 &&
      `**Dissent**\n\n${some(
        review.dissent.map(
          (said) =>
            `- ${linkTo(said, work)}: ${text(said.lenses.join(", "))} says ${said.severity}. ${text(said.message, 400)}\n  The arbiter says ${said.ruled}. ${text(said.ruling, 400)}`,
        ),
        room.asides,
      )}`,
    folded(
      "Resolved",
      review.resolved.map(({ path, message }) => `- ${path && `${code(path)}: `}~~${text(message, 160)}~~`),
      room.asides,
    ),
    folded(
      "Not reviewed",
      gapsOf(work).flatMap(([reason, paths]) => paths.map((path) => `- ${code(path)}: ${text(reason, 200)}`)),
      room.paths,
    ),
    `${[
      `${coverageOf(work)}${head ? ` at ${head}` : ""}`,
      review.lenses.length > 0 && `Lenses: ${text(review.lenses.join(", "))}`,
      `Cost: ${formatSpend(work.spend).replace("<", "under ")} (${work.stance}, ${plural(work.spend.calls, "call")})`,
      "Advice only",
    ]
      .filter(Boolean)
      .join(" · ")}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function headline({ findings, files, review }: ReviewView): string {
  if (files.length === 0) return "nothing to review";
  const found =
    findings.length > 0 ? `${plural(findings.length, "finding")} (${countBySeverity(findings)})` : "no findings";
  if (review.missing.length > 0) return `incomplete, with ${found} so far`;
  return files.some(({ reviewed }) => reviewed) ? found : `${found}, and no file was read by a model`;
}

function findingItem(finding: FindingView, work: ReviewView): string {
  const { severity, lenses, quote, message, ruling } = finding;
  return [
    `- **${severity}** ${linkTo(finding, work)} (${text(lenses.join(", "))})`,
    quote && code(quote, 120),
    ...message
      .split("\n")
      .filter((line) => line.trim())
      .slice(0, 6)
      .map((line) => text(line)),
    ruling && `Arbiter: ${text(ruling, 400)}`,
  ]
    .filter(Boolean)
    .join("  \n  ");
}
