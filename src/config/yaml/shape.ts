import { z } from "zod";

export type Path = readonly PropertyKey[];

/** What a schema expects at one place: the part of JSON Schema that reading, errors and the key reference use. */
export interface Shape {
  type?: string;
  enum?: string[];
  properties?: Record<string, Shape>;
  propertyNames?: Shape;
  additionalProperties?: Shape | false;
  required?: string[];
  items?: Shape;
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
  description?: string;
  default?: unknown;
  /** Ours, from `.meta()`: an amount that may begin with `$`. */
  usd?: boolean;
  /** Ours: people paste secrets here, so an error never repeats the value. */
  secret?: boolean;
  /** Ours: what applies when the key is left out, in words. */
  unset?: string;
}

export function shapeOf(schema: z.ZodType): Shape {
  return z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    // zod leaves out the default of anything that preprocesses its input, as every list does.
    override: ({ zodSchema, jsonSchema }) => {
      if (zodSchema instanceof z.ZodDefault) jsonSchema.default ??= zodSchema.def.defaultValue;
    },
  }) as Shape;
}

/** The keys of a mapping, or undefined where any key will do. */
export function keysOf(shape: Shape): string[] | undefined {
  return shape.additionalProperties === false ? Object.keys(shape.properties ?? {}) : shape.propertyNames?.enum;
}

export function shapeAt(shape: Shape, path: Path): Shape {
  return path.reduce<Shape>((parent, key) => {
    if (typeof key !== "string") return parent.items ?? {};
    const named = parent.properties && Object.hasOwn(parent.properties, key) ? parent.properties[key] : undefined;
    return named ?? (parent.additionalProperties || {});
  }, shape);
}

/** Completes "must be ...". */
export function allowed(shape: Shape): string {
  if (shape.enum) return `${shape.enum.length > 1 ? "one of " : ""}${shape.enum.join(", ")}`;
  switch (shape.type) {
    case "boolean":
      return "true or false";
    case "integer":
      return `a whole number${range(shape)}`;
    case "number":
      return `${shape.usd ? "an amount in USD" : "a number"}${range(shape)}`;
    case "string":
      return "text";
    case "array":
      return "a list";
    case "object":
      return "a group of `key: value` lines";
    default:
      return "one of the documented forms";
  }
}

function range({ minimum, exclusiveMinimum, maximum }: Shape): string {
  const bounded = (bound?: number) => bound !== undefined && Math.abs(bound) < Number.MAX_SAFE_INTEGER;
  const parts = [
    bounded(minimum) && `at least ${minimum}`,
    bounded(exclusiveMinimum) && `above ${exclusiveMinimum}`,
    bounded(maximum) && `at most ${maximum}`,
  ].filter(Boolean);
  return parts.length > 0 ? `, ${parts.join(" and ")}` : "";
}

/** A key as errors name it. List positions are left out, since the line and the value show which item is meant. */
export function nameOf(path: Path): string {
  const keys = path.filter((key) => typeof key === "string");
  return keys.map((key) => (/^[\w-]{1,60}$/.test(key) ? key : quote(key))).join(".") || "The file";
}

export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}...` : text);
}
