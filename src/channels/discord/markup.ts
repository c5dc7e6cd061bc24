import { inert, inline } from "../../ui/markdown-text.ts";
import { oneLine, plain } from "../../ui/text.ts";
import { readMessage } from "./phrases.ts";
import { FENCE } from "./split.ts";

/** Text from users and models, as Discord is to show it. */

export const label = (text: string, width: number) => inline(oneLine(text, width));

export function lines(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}

export function codeBlock(text: string, language = ""): string {
  return `${FENCE}${language}\n${plain(text)
    .replace(/`(?=`)/g, "`\u200b")
    .trimEnd()}\n${FENCE}`;
}

/** Code stays code, in which nothing is markup, and the rest is escaped. */
export function prose(text: string): string {
  return plain(text)
    .split(/^ {0,3}```([\w+#-]*)[ \t]*\n([\s\S]*?)^ {0,3}```[ \t]*$/m)
    .map((piece, index, pieces) => {
      if (index % 3 === 0)
        return piece
          .split(/((?<!`)`[^`\n]+`(?!`))/)
          .map(spanOrText)
          .join("");
      return index % 3 === 2 ? codeBlock(piece, pieces[index - 1]) : "";
    })
    .join("");
}

const spanOrText = (piece: string, index: number) => (index % 2 === 1 ? piece : inert(piece));

/** The coordinator names its next step as a terminal's command. Most are phrases here, without the program's name. */
export function advice(text: string): string {
  return prose(
    text.replace(/`tightship ([^`\n]+)`|\btightship ([a-z][^`\n]*?)(?=\.?$)/gm, (_all, quoted, last) => {
      const command: string = quoted ?? last;
      const phrase = command.replace(/--(?:milestone|pr) |"/g, "");
      return `\`${readMessage(phrase).type === "free_text" ? `tightship ${command}` : phrase}\``;
    }),
  );
}

export function roleLabel(role: string): string {
  return role === "qa" ? "QA" : `${role.charAt(0).toUpperCase()}${role.slice(1)}`;
}

/** Discord shows it in the reader's own terms, and keeps it current with no edit. */
export function when(time: number): string {
  return `<t:${Math.floor(time / 1000)}:R>`;
}
