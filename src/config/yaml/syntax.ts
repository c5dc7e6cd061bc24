import { type Document, LineCounter, parseDocument, type YAMLError } from "yaml";

/** Offsets in the document are offsets in `text`. */
export function parseYaml(text: string): { document: Document.Parsed; lineAt(offset: number): number } {
  const lineCounter = new LineCounter();
  // Text copied from a web page has no-break spaces, which look right but neither indent nor split a command.
  const document = parseDocument(text.replaceAll("\u00A0", " ").replace(/\r(?!\n)/g, "\n"), {
    lineCounter,
    prettyErrors: false,
    schema: "core",
    // The library's check for repeated keys takes quadratic time, so `parseLayer` makes its own.
    uniqueKeys: false,
  });
  return { document, lineAt: (offset) => lineCounter.linePos(offset).line };
}

const CAUSES: Partial<Record<YAMLError["code"], string>> = {
  MULTIPLE_DOCS: "A second document begins here, so remove the `---`",
  RESOURCE_EXHAUSTION: "Values are nested too deep",
  BLOCK_AS_IMPLICIT_KEY: "Check the indentation, and put a value that has a colon in quotes",
  MULTILINE_IMPLICIT_KEY: "Check the indentation, and that a colon and a space follow each key",
};

export function syntaxMessage({ code, message }: YAMLError, text: string): string {
  if (text.trimStart().startsWith("```")) return "This is Markdown. Remove the ``` lines around the YAML.";
  return `This is not valid YAML. ${CAUSES[code] ?? message}.`;
}
