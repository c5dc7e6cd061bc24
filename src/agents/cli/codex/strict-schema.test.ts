import { expect, it } from "vitest";
import { z } from "zod";
import { checkTools } from "../../../scripted/protocols/openai-rules.ts";
import { acceptor } from "../../../steps/accept.ts";
import { buildSchema, planSchema, researchSchema, verdictSchema } from "../../../workflow/results.ts";
import { jsonSchemaOf } from "../../json-schema.ts";
import { strictSchema } from "./strict-schema.ts";

const sent = (schema) => JSON.parse(JSON.stringify(strictSchema(jsonSchemaOf(schema))));
const check = (schema) => () => checkTools([{ name: "result", strict: true, schema }]);

it.each(Object.entries({ researchSchema, planSchema, buildSchema, verdictSchema }))(
  "makes %s fit OpenAI's strict mode",
  (_, schema) => {
    expect(check(jsonSchemaOf(schema))).toThrow();
    expect(check(sent(schema))).not.toThrow();
    expect(JSON.stringify(sent(schema))).not.toMatch(/"(default|minLength|maxLength)"/);
  },
);

it("lets the model give null for a field that has a default, and the default then holds", () => {
  const submitted = { summary: "Done.", outcome: "advance", commit_message: null, reopen: null };
  const strict = z.fromJSONSchema(sent(buildSchema));
  expect([submitted, { ...submitted, outcome: null }].map((value) => strict.safeParse(value).success)).toEqual([
    true,
    false,
  ]);
  expect(acceptor(buildSchema).accept(submitted)).toMatchObject({ result: { reopen: "implementation" } });
});
