import { z } from "zod";

/** What a model is shown of a schema. */
export function jsonSchemaOf(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  // claude's validator does not know the draft that zod names.
  const { $schema: _, ...shape } = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override({ jsonSchema: field }) {
      // Zod spells out the range of a safe integer, at 20 tokens a field.
      if (field.maximum === Number.MAX_SAFE_INTEGER) delete field.maximum;
      if (field.minimum === Number.MIN_SAFE_INTEGER || field.minimum === 0) delete field.minimum;
    },
  });
  return shape;
}
