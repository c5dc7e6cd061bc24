import { expect, test } from "vitest";
import { tempDir } from "../../test/support/git.ts";
import { workspaceAt } from "../../test/support/workspace-files.ts";
import { lendSkills, readSkills } from "./skills.ts";

const FOLDER = "qa/.agents/skills/menus";
const lent = (files) => lendSkills(readSkills(workspaceAt(tempDir(), files).workspace, "qa"), tempDir());

test.each([
  ["\uFEFF--- \r\ndescription: For menus \r\n--- \r\n# Title", "For menus"],
  ["---\ndescription:\u00A0For menus\n---\n# Title", "For menus"],
  ["---\ndescription: >\n  For\n  menus\n---\n# Title", "For menus"],
  ["---\ndescription: Use when: a menu changes\nname: menus\n---\n# Title", "Use when: a menu changes"],
  ["---\nname: menus\n---\n# Title", "Title"],
])("%j is described as %j", (text, description) => {
  expect(lent({ [`${FOLDER}/SKILL.md`]: text })[0].description.trim()).toBe(description);
});

test("skills past the limit are refused", () => {
  const files = { [`${FOLDER}/SKILL.md`]: "Menus", [`${FOLDER}/data/big`]: Buffer.alloc(17 << 20) };
  expect(() => lent(files)).toThrow("more than 16 MiB");
});
