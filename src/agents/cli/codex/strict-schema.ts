import type { z } from "zod";

type Schema = z.core.JSONSchema.JSONSchema;

/**
 * A JSON schema as OpenAI's strict mode takes it: closed objects, every field required, and no keyword beyond the
 * shape. A field that may be left out becomes one that may be null, which a step's `accept` reads as left out.
 */
export function strictSchema(schema: z.core.JSONSchema._JSONSchema): Schema {
  if (typeof schema === "boolean") return {};
  const { type, description, properties, required = [], items, anyOf = schema.oneOf } = schema;
  const fields = Object.entries(properties ?? {}).map(([name, field]): [string, Schema] => {
    const strict = strictSchema(field);
    return [name, required.includes(name) ? strict : { anyOf: [strict, { type: "null" }] }];
  });
  return {
    type,
    description,
    enum: schema.const === undefined ? schema.enum : [schema.const],
    anyOf: anyOf?.map(strictSchema),
    items: Array.isArray(items) ? { anyOf: items.map(strictSchema) } : items && strictSchema(items),
    ...(type === "object" && {
      properties: Object.fromEntries(fields),
      required: fields.map(([name]) => name),
      additionalProperties: false,
    }),
  };
}
