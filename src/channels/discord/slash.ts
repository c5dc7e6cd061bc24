import {
  type APIApplicationCommand,
  type APIChatInputApplicationCommandInteractionData,
  ApplicationCommandOptionType,
  ApplicationIntegrationType,
  InteractionContextType,
  Routes,
} from "discord.js";
import { fileOf } from "./attachments.ts";
import type { Bot } from "./bots.ts";
import type { Entry } from "./memory.ts";
import { ask, look, type Order, run } from "./order.ts";

const { String: TEXT, Number: NUMBER, Attachment: FILE, Subcommand: SUBCOMMAND } = ApplicationCommandOptionType;

type Values = Partial<
  Record<"task" | "id" | "add" | "milestone" | "brief" | "requirements" | "objective" | "until" | "target", string>
> & { cap?: number };

const text = (name: keyof Values, description: string, required = false) => ({
  type: TEXT,
  name,
  description,
  required,
});
const cap = {
  type: NUMBER,
  name: "cap",
  description: "The most that it may cost, in USD",
  required: false,
  min_value: 0,
};
const file = { type: FILE, name: "file", description: "A file for the planner", required: false };

interface Slash {
  description: string;
  options?: { type: ApplicationCommandOptionType; name: string }[];
  order(values: Values): Order;
}

/** By name, or by group and name. */
const COMMANDS: Record<string, Slash> = {
  request: {
    description: "Have the team do something now",
    options: [text("task", "What you want done, or a GitHub issue", true), cap, file],
    order: ({ task = "", cap }) => ask(task, { now: { cap } }),
  },
  status: {
    description: "What is running, and what waits for you",
    options: [text("id", "One request, sprint or item")],
    order: ({ id }) => look(id ? "work" : "team", id),
  },
  backlog: {
    description: "See the backlog, or add to it",
    options: [text("add", "What you want done in a sprint"), file],
    order: ({ add }) => (add ? ask(add) : look("backlog")),
  },
  "sprint start": {
    description: "Plan a sprint. With no milestone, it takes the top of the backlog",
    options: [
      text("milestone", "What the sprint is to achieve"),
      text("brief", "Background for the planner"),
      text("requirements", "What must be true at its end, with ; between them"),
      cap,
      file,
    ],
    order: ({ milestone, brief, requirements = "", cap }) =>
      run({
        type: "sprint_start",
        milestone,
        brief,
        requirements: requirements.split(";").filter((one) => one.trim()),
        options: { cap },
      }),
  },
  "sprint status": { description: "How the sprint is going", order: () => look("sprint") },
  "sprint confirm": { description: "Confirm the plan", order: () => run({ type: "sprint_confirm" }) },
  "sprint stop": { description: "Wrap the sprint up", order: () => run({ type: "sprint_stop" }) },
  "sprint restart": {
    description: "Go on with the sprint",
    options: [cap],
    order: ({ cap }) => run({ type: "resume", kind: "sprint", options: { cap } }),
  },
  "goal start": {
    description: "Run sprints until a goal is met",
    options: [text("objective", "The goal", true), text("until", "How to tell that it is met"), cap],
    order: ({ objective = "", until, cap }) =>
      run({ type: "goal_start", objective, stopCondition: until, options: { cap } }),
  },
  "goal status": { description: "How the goal is going", order: () => look("goal") },
  "goal stop": { description: "Pause the goal", order: () => run({ type: "interrupt", kind: "goal" }) },
  "goal resume": {
    description: "Go on with the goal",
    options: [cap],
    order: ({ cap }) => run({ type: "resume", kind: "goal", options: { cap } }),
  },
  "goal cancel": { description: "End the goal for good", order: () => run({ type: "cancel", kind: "goal" }) },
  cost: { description: "What the team has spent", order: () => look("cost") },
  review: {
    description: "Have the review panel look at a change",
    options: [text("target", "A pull request, such as #12, or a range, such as main..fix", true)],
    order: ({ target = "" }) => ({ type: "review", target }),
  },
  cancel: {
    description: "End a request, sprint or backlog item for good",
    options: [text("id", "Its id", true)],
    order: ({ id }) => run({ type: "cancel", id }),
  },
};

function definitions() {
  const entries = Object.entries(COMMANDS).map(([path, { description, options = [] }]) => {
    const [name = "", sub] = path.split(" ");
    return { name, sub, description, options };
  });
  const where = {
    contexts: [InteractionContextType.Guild, InteractionContextType.BotDM],
    // Installed to a person's account, they could be typed in servers that the bot is not in.
    integration_types: [ApplicationIntegrationType.GuildInstall],
  };
  return [...Map.groupBy(entries, ({ name }) => name)].map(([name, own]) => {
    const subcommands = own.flatMap(({ sub, ...rest }) => (sub ? { ...rest, type: SUBCOMMAND, name: sub } : []));
    return subcommands.length > 0
      ? { name, ...where, description: `Run a ${name}`, options: subcommands }
      : { name, ...where, description: own[0]?.description, options: own[0]?.options };
  });
}

/** Discord takes the whole list at once, so the application's other commands are sent back with ours. */
export async function registerCommands({ rest, application }: Bot): Promise<void> {
  const route = Routes.applicationCommands(application.id);
  const ours = definitions();
  const query = new URLSearchParams({ with_localizations: "true" });
  const existing = (await rest.get(route, { query })) as APIApplicationCommand[];
  const others = existing.filter(({ name, type }) => type !== 1 || !ours.some((command) => command.name === name));
  await rest.put(route, { body: [...others, ...ours] });
}

/** Undefined for a command that is not ours. */
export function readSlash(
  data: APIChatInputApplicationCommandInteractionData,
  redact: (text: string) => string,
): Pick<Entry, "order" | "files"> | undefined {
  const [first] = data.options ?? [];
  const sub = first?.type === SUBCOMMAND ? first : undefined;
  const path = sub ? `${data.name} ${sub.name}` : data.name;
  const values = ((sub ?? data).options ?? []).flatMap((option) =>
    "value" in option
      ? [[option.name, typeof option.value === "string" ? redact(option.value).trim() : option.value]]
      : [],
  );
  const order = Object.hasOwn(COMMANDS, path) && COMMANDS[path]?.order(Object.fromEntries(values));
  return order ? { order, files: Object.values(data.resolved?.attachments ?? {}).map(fileOf) } : undefined;
}
