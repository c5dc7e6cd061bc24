import { z } from "zod";
import { LEVELS } from "../../workflow/vocabulary.ts";
import { listOf, positiveCount, section, text } from "../values.ts";

export const review = section("The review panel.", {
  min_severity: z.enum(LEVELS).default("low").describe("The comment only counts findings below this."),
  max_findings: positiveCount.default(15).describe("The most findings that the comment spells out."),
  ignore: listOf(text).default([]).describe("Globs of files that go to no model."),
  skip_lenses: listOf(text).default([]).describe("Lenses that do not run. Secrets are masked even so."),
  allowed_dependencies: listOf(text)
    .optional()
    .meta({ unset: "any" })
    .describe("Names or globs of the dependencies that a change may add."),
});
