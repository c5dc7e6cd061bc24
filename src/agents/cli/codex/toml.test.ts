import * as fc from "fast-check";
import { parse } from "smol-toml";
import { expect, it } from "vitest";
import { inlineToml } from "./toml.ts";

it("writes any value as one line of valid TOML", async () => {
  const text = fc.string({ unit: "binary" });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      ...[text, fc.integer(), fc.boolean(), fc.array(tie("value")), fc.dictionary(text, tie("value"))],
    ),
  }));
  const property = fc.property(value, (written) => {
    expect(parse(`key = ${inlineToml(written)}`).key).toEqual(written);
  });
  await fc.assert(property, { seed: 1 });
});
