import { allowed, keysOf, type Shape, shapeAt } from "../src/config/yaml/shape.ts";

/** Every key of a YAML file as Markdown: a table for the plain keys, then one for each group. */
export function keyReference(root: Shape): string {
  const entries = Object.entries(root.properties ?? {});
  const plain = entries.filter(([, shape]) => shape.type !== "object");
  const groups = entries.filter(([, shape]) => shape.type === "object");
  return [
    `### Top level\n\n${table(plain.flatMap(([key, shape]) => [row(key, shape), ...rowsBelow(key, shape)]))}`,
    ...groups.map(([key, shape]) => {
      const names = shape.properties ? undefined : keysOf(shape);
      const note = names ? ` NAME is one of ${names.map(code).join(", ")}.` : "";
      return `### ${code(key)}\n\n${shape.description}${note}\n\n${table(rowsBelow(key, shape))}`;
    }),
  ].join("\n");
}

function rowsBelow(name: string, shape: Shape): string[] {
  if (shape.items) return rowsBelow(`${name}[]`, shape.items);
  if (shape.additionalProperties) return rowsBelow(`${name}.NAME`, shape.additionalProperties);
  return (keysOf(shape) ?? []).flatMap((key) => {
    const child = shapeAt(shape, [key]);
    return [row(`${name}.${key}`, child, shape.required?.includes(key)), ...rowsBelow(`${name}.${key}`, child)];
  });
}

function row(name: string, shape: Shape, required = false): string {
  if (!shape.description) throw new Error(`${name} has no .describe().`);
  const value = shape.enum?.map(code).join(", ") ?? (shape.type === "object" ? "a group" : allowed(shape));
  const fallback = shape.default === undefined ? "" : code(JSON.stringify(shape.default).replace(/^"(.+)"$/, "$1"));
  return `| ${code(name)} | ${value} | ${shape.unset ?? (fallback || (required ? "required" : ""))} | ${shape.description} |`;
}

function table(rows: string[]): string {
  return ["| Key | Value | Default | Meaning |", "|---|---|---|---|", ...rows, ""].join("\n");
}

function code(text: string): string {
  return `\`${text}\``;
}
