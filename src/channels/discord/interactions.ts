import {
  type APIInteraction,
  type APIInteractionResponse,
  ApplicationCommandType,
  ComponentType,
  InteractionResponseType,
  InteractionType,
  MessageFlags,
  PermissionsBitField,
  type RESTPostAPIInteractionCallbackWithResponseResult,
  Routes,
  TextInputStyle,
} from "discord.js";
import { cancelOffer } from "./act.ts";
import type { Bot } from "./bots.ts";
import { buttonRows, readButton } from "./buttons.ts";
import { receiptOf } from "./desk.ts";
import type { Door } from "./door.ts";
import { RECEIPT } from "./inbox.ts";
import type { Entry } from "./memory.ts";
import type { Words } from "./post.ts";
import { readSlash } from "./slash.ts";

/** Answers a slash command, a button or a form. Discord allows 3 seconds, so the answer waits for no command. */
export async function hearInteraction(door: Door, bot: Bot, interaction: APIInteraction): Promise<void> {
  const { id, token, guild_id: guild, member } = interaction;
  const user = (member?.user ?? interaction.user)?.id;
  const channel = interaction.channel?.id;
  const read = readInteraction(door, interaction);
  if (!user || !channel || !read) return;

  const respond = (body: APIInteractionResponse) =>
    bot.rest.post(Routes.interactionCallback(id, token), {
      body,
      auth: false,
      query: new URLSearchParams({ with_response: "true" }),
    }) as Promise<RESTPostAPIInteractionCallbackWithResponseResult>;
  const tell = ({ text, buttons = [] }: Words, flags: MessageFlags) =>
    respond({
      type: InteractionResponseType.ChannelMessageWithSource,
      data: { content: text, components: buttonRows(buttons), allowed_mentions: { parse: [] }, flags },
    });

  if (!(await door.admits(bot, { user, guild, roles: member?.roles })))
    return void (await tell({ text: "You may not command this team here." }, MessageFlags.Ephemeral));
  const { order } = read;
  if (!order) return void (await respond(form(read.customId ?? "")));
  if (order.type === "offer_cancel")
    return void (await tell(await cancelOffer(door.team, order.id), MessageFlags.Ephemeral));

  const place = { bot: bot.variable, channel, guild: Boolean(guild), user };
  const entry: Entry = { id, place, order, files: read.files ?? [], pressed: read.pressed };
  // A slash command can be typed in a channel that is closed to the bot, where its receipt could never be edited.
  if (guild && !new PermissionsBitField(BigInt(interaction.app_permissions)).has("ViewChannel")) {
    return door.inbox.accept({ ...entry, place: { bot: bot.variable, user } }, async () => {
      await tell({ text: "I cannot see this channel, so I will answer by DM." }, MessageFlags.Ephemeral).catch(
        () => {},
      );
    });
  }
  door.inbox.accept(entry, async () => {
    // If the deadline was missed, the answer comes as a message of its own.
    const sent = (await tell({ text: RECEIPT }, MessageFlags.SuppressEmbeds).catch(() => {}))?.resource?.message;
    if (sent) door.memory.record(receiptOf(entry), { ...place, id: sent.id, digest: "" });
  });
}

function readInteraction(
  { redact }: Door,
  { type, data }: APIInteraction,
): (Partial<Pick<Entry, "order" | "files" | "pressed">> & { customId?: string }) | undefined {
  if (type === InteractionType.ApplicationCommand && data.type === ApplicationCommandType.ChatInput)
    return readSlash(data, redact);
  if (type === InteractionType.MessageComponent) {
    const button = readButton(data.custom_id);
    return button && { ...button, customId: data.custom_id };
  }
  if (type !== InteractionType.ModalSubmit) return undefined;
  const [field] = data.components;
  const input = field?.type === ComponentType.Label ? field.component : undefined;
  return input?.type === ComponentType.TextInput ? readButton(data.custom_id, redact(input.value)) : undefined;
}

function form(customId: string): APIInteractionResponse {
  const changes = customId.startsWith("changes:");
  const component = { type: ComponentType.TextInput, custom_id: "text", style: TextInputStyle.Paragraph } as const;
  return {
    type: InteractionResponseType.Modal,
    data: {
      custom_id: customId,
      title: changes ? "Change the plan" : "Reply to the team",
      components: [{ type: ComponentType.Label, label: changes ? "What should change?" : "Your answer", component }],
    },
  };
}
