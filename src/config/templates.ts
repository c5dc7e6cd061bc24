import type { Role } from "../workflow/vocabulary.ts";

/** Every setting is commented out, so that the file follows the defaults as they change. */
export const CONFIG_TEMPLATE = `# Tightship's settings. Every key is optional, and docs/configuration.md in the package lists them all.
# To use an example below, remove its "# " marks.
# Sandbox settings and providers go in team_runtime.local.yaml, and keys in .env. Git ignores both.

## Cost against thoroughness: frugal, balanced, quality or unbounded.
# stance: frugal

## Spending limits, in USD.
# caps:
#   request: 2
#   day: 20

## The commands that prepare and check a change. Without them, they are detected from the repository.
# setup: npm ci
# gates:
#   - npm test
#   - {command: npm run lint, advisory: true}

## One role's model. A bare name runs on its CLI, and PROVIDER/NAME on the provider's API.
# role_defaults:
#   developer: {model: gpt-5.5, reasoning: high}

## Work arrives as a branch. With merge, your current branch is also fast-forwarded.
# delivery: merge
`;

export const COMMIT_POLICY_TEMPLATE = `<!--
Your rules for commit messages, such as "Use Conventional Commits" or "Name the ticket in the body".
Write them below this comment, which the developer role is not shown.
-->
`;

export function roleNotesTemplate(role: Role): string {
  return `<!--
Your additions to the ${role} role's prompt. Write them below this comment, which the role is not shown.
They are sent with each of its calls, so keep them short. Rules for every role go in the repository's own AGENTS.md.
-->
`;
}
