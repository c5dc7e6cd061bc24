import { byStep, submit, tool } from "./by-step.ts";

/** A small project with one failing test, and a team's answers that fix it at the second attempt. */

const ONE_PART = `  const match = /^(\\d+)([hms])$/.exec(text);
  if (!match) throw new Error(\`Not a duration: \${text}\`);
  return Number(match[1]) * SECONDS[match[2]];`;

const LAX_CHECK = "if (parts.length === 0)";
const STRICT_CHECK = "if (!/^(\\d+[hms])+$/.test(text))";

const MANY_PARTS = `  const parts = [...text.matchAll(/(\\d+)([hms])/g)];
  ${LAX_CHECK} throw new Error(\`Not a duration: \${text}\`);
  return parts.reduce((sum, [, count, unit]) => sum + Number(count) * SECONDS[unit], 0);`;

export const DEMO_TASK = 'Make parseDuration accept compound durations such as "1h30m"';

export const DEMO_FILES = {
  "package.json": `${JSON.stringify({ name: "durations", type: "module", scripts: { test: "node --test" } }, null, 2)}\n`,
  "duration.js": `const SECONDS = { h: 3600, m: 60, s: 1 };

export function parseDuration(text) {
${ONE_PART}
}
`,
  "duration.test.js": `import assert from "node:assert/strict";
import test from "node:test";
import { parseDuration } from "./duration.js";

test("reads one unit", () => assert.equal(parseDuration("90m"), 5400));
test("adds up several units", () => assert.equal(parseDuration("1h30m"), 5400));
test("refuses other text", () => assert.throws(() => parseDuration("1h or so")));
`,
};

export const demoScript = byStep({
  planner_draft: [
    tool("read", { path: "duration.js" }),
    submit({
      summary: "One todo: sum every part, which also fixes the red test.",
      todos: [
        {
          title: "Parse compound durations",
          acceptance_criteria: ['"1h30m" is 5400 seconds', "Text that is not a duration still throws"],
          files: ["duration.js"],
          risk: "low",
        },
      ],
    }),
  ],
  developer_build: [
    tool("read", { path: "duration.js" }),
    tool("edit", { path: "duration.js", old: ONE_PART, new: MANY_PARTS }),
    submit({
      summary: "parseDuration now sums all the parts that it finds.",
      commit_message: 'Parse compound durations\n\nparseDuration took one unit, so "1h30m" was refused.',
    }),
  ],
  developer_revision: [
    tool("edit", { path: "duration.js", old: LAX_CHECK, new: STRICT_CHECK }),
    submit({ summary: '"1h or so" got through. The whole text must now match.' }),
  ],
  architect_review: [submit({ summary: "Small, and the error message is unchanged. No findings." })],
  qa_validation: [
    tool("read", { path: "duration.test.js" }),
    submit({
      summary: "Both criteria are covered by tests that pass.",
      evidence: [
        { criterion: 1, result: "pass", evidence: 'duration.test.js: "adds up several units"' },
        { criterion: 2, result: "pass", evidence: 'duration.test.js: "refuses other text"' },
      ],
    }),
  ],
});
