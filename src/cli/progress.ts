import type { Client } from "../coordinator/client.ts";
import type { Command } from "../coordinator/commands.ts";
import type { Update } from "../coordinator/updates.ts";
import { messageOf } from "../errors.ts";
import { planText } from "../ui/sprint-text.ts";
import { oneLine, plain } from "../ui/text.ts";
import { outcomeText } from "../ui/work-text.ts";
import type { WorkView } from "../ui/work-view.ts";
import { type Display, isOnTerminal, openDisplay, progressStream } from "./display.ts";
import type { Invocation } from "./invocation.ts";

export interface Progress {
  /** Names the work to show. Updates that came before this are shown now. */
  show(work: WorkView, notes: readonly string[]): Promise<void>;
  say(text: string): void;
  /** Shows the plan and, on a terminal, asks about it. False if the owner leaves it for later. */
  awaitConfirmation(work: WorkView): Promise<boolean>;
  end(): Promise<void>;
}

export function startProgress(invocation: Invocation, client: Client): Progress {
  const early: Update[] = [];
  let hear = (update: Update) => void early.push(update);
  let display: Display | undefined;
  /** The plan has been answered somewhere else, or the writer has gone. */
  let answered = new AbortController();
  client.subscribe((update) => hear(update));
  void client.closed.then(() => answered.abort());
  const say = (text: string) => (display ?? invocation).say(text);

  async function ask({ id }: WorkView): Promise<boolean> {
    const { askAboutPlan } = await import("../ui/terminal/ask-about-plan.ts");
    for (;;) {
      const answer = await askAboutPlan(progressStream(invocation), answered.signal);
      if (answer?.type === "leave") return false;
      if (!answer) return true;
      const command: Command =
        answer.type === "confirm" ? { type: "sprint_confirm", id } : { type: "resume", id, answer: answer.text };
      try {
        await client.send(command);
        return true;
      } catch (error) {
        invocation.say(plain(messageOf(error)));
      }
    }
  }

  return {
    say,
    async show(work, notes) {
      invocation.say([`${work.id}  ${oneLine(work.title, 72)}`, ...notes.map(plain), ""].join("\n"));
      const ours = (id: string) => id === work.id || id === "" || (work.kind === "goal" && id.startsWith("s-"));
      const opened = await openDisplay(invocation, {
        active: [work.id, ...client.hello.active].filter(ours),
        overrides: work.squad?.progress_display,
      });
      display = opened;
      hear = (update) => {
        if (update.work === work.id && update.type === "changed") answered.abort();
        if (ours(update.work)) opened.take(update);
      };
      for (const update of early.splice(0)) hear(update);
      opened.show();
    },
    async awaitConfirmation(work) {
      if (!work.sprint || !isOnTerminal(invocation) || !process.stdin.isTTY) {
        say(`\n${outcomeText(work)}\nWaiting for that, from another terminal.\n`);
        return true;
      }
      answered = new AbortController();
      say(`\n${planText(work, work.sprint)}\n`);
      await display?.hide();
      const stays = await ask(work);
      say("");
      display?.show();
      return stays;
    },
    async end() {
      hear = () => {};
      await display?.close();
      display = undefined;
    },
  };
}
