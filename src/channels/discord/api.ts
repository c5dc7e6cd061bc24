import {
  type APIApplication,
  ApplicationFlags,
  DiscordAPIError,
  type InternalRequest,
  PermissionFlagsBits,
  REST,
  RESTJSONErrorCodes,
  Routes,
  TeamMemberMembershipState,
  TeamMemberRole,
} from "discord.js";
import type { BotConfig } from "../../config/discord-config.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { stoppable } from "./stoppable.ts";

/** A shorter wait for a rate limit is sat out by discord.js, and a longer one by the outbox. */
const LONGEST_WAIT_MS = 10_000;

/** These come with a 4xx status, and mean "not now". */
const PASSING: unknown[] = [
  RESTJSONErrorCodes.OpeningDirectMessagesTooFast,
  RESTJSONErrorCodes.MaximumNumberOfEditsToMessagesOlderThanOneHourReached,
  RESTJSONErrorCodes.ServiceResourceIsBeingRateLimited,
  RESTJSONErrorCodes.APIResourceOverloaded,
];

/** All that the bot ever does in a server. */
export const PERMISSIONS = [
  "ViewChannel",
  "SendMessages",
  "ReadMessageHistory",
  "AttachFiles",
  "CreatePublicThreads",
  "SendMessagesInThreads",
] as const;

export interface Application {
  id: string;
  name: string;
  botId: string;
  /** Its owner, or the members of its team who may change it. The one who owns it is first. */
  owners: string[];
  /** Whether the Message Content intent is on. Without it, the bot reads only DMs and mentions. */
  readsContent: boolean;
}

/** `signal` ends every request, and every wait for a rate limit. */
export function restFor(
  apiUrl: string,
  { token, variable }: Pick<BotConfig, "token" | "variable">,
  signal = new AbortController().signal,
): REST {
  if (!token)
    throw new UsageError(
      `${variable} is not set. Put the bot's token in the workspace's .env, or run: tightship init --discord`,
    );
  if (!/^[\w.-]+$/.test(token)) throw badToken(variable);
  class StoppableRest extends REST {
    override request(options: InternalRequest) {
      return stoppable(signal, (own) => super.request({ ...options, signal: own }));
    }
  }
  return new StoppableRest({
    api: apiUrl,
    retries: 0,
    rejectOnRateLimit: ({ retryAfter }) => retryAfter > LONGEST_WAIT_MS,
  }).setToken(token);
}

export function badToken(variable: string): UsageError {
  return new UsageError(
    `Discord refused the token in ${variable}. Reset it on the Bot page at https://discord.com/developers/applications, and run: tightship init --discord`,
  );
}

/** Throws a UsageError if trying again cannot help. */
export async function fetchApplication(rest: REST, variable: string): Promise<Application> {
  const application = (await rest.get(Routes.currentApplication()).catch((cause) => {
    throw cause instanceof DiscordAPIError && cause.status === 401
      ? badToken(variable)
      : new Error(`Cannot reach Discord at ${rest.options.api}: ${messageOf(cause)}`, { cause });
  })) as APIApplication;
  const { id, name, bot, team, owner, flags = 0 } = application;
  const members = team?.members.filter(
    ({ membership_state, role }) =>
      membership_state === TeamMemberMembershipState.Accepted && role !== TeamMemberRole.ReadOnly,
  );
  const owners = team ? [team.owner_user_id, ...(members ?? []).map(({ user }) => user.id)] : owner ? [owner.id] : [];
  const content = ApplicationFlags.GatewayMessageContent | ApplicationFlags.GatewayMessageContentLimited;
  return { id, name, botId: bot?.id ?? id, owners: [...new Set(owners)], readsContent: (flags & content) !== 0 };
}

/**
 * Swallows Discord's own "no", and throws what may go better later. A token that was refused will be replaced, and an
 * answer with no code is from something in between, such as a proxy or Cloudflare.
 */
export function ifRefused(error: unknown): undefined {
  const said = error instanceof DiscordAPIError && typeof error.code === "number";
  if (!said || error.status === 401 || PASSING.includes(error.code)) throw error;
}

export function inviteLink({ id }: Application): string {
  const permissions = PERMISSIONS.reduce((bits, name) => bits | PermissionFlagsBits[name], 0n);
  return `https://discord.com/oauth2/authorize?client_id=${id}&scope=bot+applications.commands&permissions=${permissions}`;
}

export async function openDm(rest: REST, user: string) {
  const channel = await rest.post(Routes.userChannels(), { body: { recipient_id: user } });
  return channel as { id: string; last_message_id?: string | null };
}
