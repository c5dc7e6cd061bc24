import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { keyReference } from "../../scripts/config-reference.ts";
import { configIn } from "../../test/support/workspace-files.ts";
import { configSchema } from "./schema.ts";
import { shapeOf } from "./yaml/shape.ts";

const path = "../../docs/configuration.md";
const page = readFileSync(new URL(path, import.meta.url), "utf8");

test("the documented keys are the schema's", async () => {
  const prose = page.slice(0, page.lastIndexOf("-->") + "-->".length);
  await expect(`${prose}\n\n${keyReference(shapeOf(configSchema))}`).toMatchFileSnapshot(path);
});

test("the documented examples load", async () => {
  const [main, local] = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, example]) => example);
  expect(await configIn({ main, local })).toMatchObject({ stance: "frugal", sandbox: { ports: [5432] } });
});
