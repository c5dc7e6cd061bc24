type Schema = Record<string, unknown>;

export function asSchema(value: unknown): Schema {
  return typeof value === "object" && value !== null ? (value as Schema) : {};
}

/** A JSON schema and all the schemas inside it. */
export function* schemasIn(value: unknown, path: string[] = []): Generator<{ schema: Schema; path: string[] }> {
  if (typeof value !== "object" || value === null) return;
  const schema = asSchema(value);
  yield { schema, path };
  for (const key of ["items", "additionalProperties"]) yield* schemasIn(schema[key], [...path, key]);
  for (const key of ["properties", "$defs", "definitions", "anyOf", "oneOf", "allOf"]) {
    for (const [name, inner] of Object.entries(asSchema(schema[key]))) yield* schemasIn(inner, [...path, key, name]);
  }
}

export function isUnion(value: unknown): boolean {
  return ["oneOf", "allOf", "anyOf"].some((key) => key in asSchema(value));
}

/** Whether it is an object that allows properties which it does not list. Strict modes refuse those. */
export function isOpenObject(schema: Schema): boolean {
  return schema.type === "object" && schema.additionalProperties !== false;
}
