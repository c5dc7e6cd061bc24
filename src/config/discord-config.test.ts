import { join } from "node:path";
import { expect, test } from "vitest";
import { commitFiles, makeRepo, writeFiles } from "../../test/support/git.ts";
import { isTracked } from "../repo/checkout.ts";
import { loadDiscordConfig } from "./discord-config.ts";
import { loadConfig } from "./load.ts";
import { resolveWorkspace } from "./workspace.ts";

const FILE = "team/discord_agents_config.yaml";
const TWO_BOTS = `relay_channel_id: 1290000000000000123
report_channel_env: REPORTS
agents:
  qa: {name: qa, role: qa, description: Checks, token_env: QA, bot_id: 1290000000000000457}
  orchestrator: {token_env: MAIN}
  planner: {token_env: ALSO_MAIN, bot_id: ""}
`;

function sourceWith({ files = {}, tracked = {}, env = {} }) {
  const repo = makeRepo();
  commitFiles(repo, tracked);
  writeFiles(repo, files);
  const workspace = resolveWorkspace({ cwd: repo, root: join(repo, "team"), env: { HOME: repo } });
  return { workspace, env, isTracked: (file) => isTracked(file, { PATH: process.env.PATH }) };
}

test("unquoted ids keep every digit, channels default in turn, and roles that share a token share a bot", async () => {
  const env = { MAIN: "Bot main.token ", ALSO_MAIN: "main.token", REPORTS: "77" };
  expect(await loadDiscordConfig(sourceWith({ files: { [FILE]: TWO_BOTS }, env }))).toEqual({
    apiUrl: "https://discord.com/api",
    channels: { relay: "1290000000000000123", startup: "1290000000000000123", report: "77" },
    bots: [
      { variable: "MAIN", token: "main.token", roles: ["orchestrator", "planner"], id: undefined },
      { variable: "QA", token: undefined, roles: ["qa"], id: "1290000000000000457" },
    ],
  });
});

test("a .env further up gives the named tokens and nothing else, whatever else is wrong with it", async () => {
  const above = "DISCORD_API_URL=http://127.0.0.1:1/api\nnot an assignment\nTIGHTSHIP_DISCORD_TOKEN=from.above\n";
  const config = await loadDiscordConfig(sourceWith({ files: { [FILE]: "", ".env": above } }));
  expect(config).toMatchObject({ apiUrl: "https://discord.com/api", bots: [{ token: "from.above" }] });
});

test.each([
  [{ files: { [FILE]: 'relay_channel_id: "111111111111111111"' } }, /:1: relay_channel_id is a placeholder/],
  [{ files: { [FILE]: TWO_BOTS } }, /report_channel_env names REPORTS/],
  [{ files: { [FILE]: "agents: {qa: {token_env: pasted.real.token}}" } }, /without its value\.$/],
  [{ files: { [FILE]: "" }, env: { DISCORD_API_URL: "discord.example" } }, /ends in \/api/],
  [{ tracked: { [FILE]: TWO_BOTS } }, /refused because git tracks it/],
  [{ files: { [FILE]: "" }, tracked: { ".env": "TIGHTSHIP_DISCORD_TOKEN=theirs" } }, /which git tracks/],
])("a set-up that is wrong, or is the repository's, is refused (%#)", async (setup, message) => {
  await expect(loadDiscordConfig(sourceWith(setup))).rejects.toThrow(message);
});

test.each(["allowed_user_ids: [5]", "allowed_role_ids: 5", "delivery: Pull_Request", "github: {sprint_issues: yes}"])(
  "%s is the owner's alone to set",
  async (setting) => {
    const tracked = sourceWith({ tracked: { "team/team_runtime.yaml": setting } });
    await expect(loadConfig(tracked)).rejects.toThrow(/refused in a file that git tracks/);
    await expect(loadConfig(sourceWith({ files: { "team/team_runtime.local.yaml": setting } }))).resolves.toBeDefined();
  },
);
