import { readConfig } from "./checkout.ts";
import { git } from "./git.ts";
import { inTurn } from "./in-turn.ts";
import { inStore, needing, type ObjectStore, refOf, writeRef } from "./objects.ts";
import { noteTree, treeOf } from "./trees.ts";

export interface CommitOptions {
  work: string;
  job: string;
  tree: string;
  parent: string;
  message: string;
  trailers: Record<string, string>;
}

interface Identity {
  name: string;
  email: string;
}

export const tightship: Identity = { name: "Tightship", email: "tightship@localhost" };

export function commitOnce(store: ObjectStore, options: CommitOptions): Promise<string> {
  const ref = refOf(options.work, `commit-${options.job}`);
  return inTurn(`${store.dir} ${ref}`, () =>
    needing(store, [options.tree, options.parent], async () => {
      const [earlier, author, tree] = await Promise.all([
        git(["for-each-ref", "--format=%(objectname)", ref], inStore(store)),
        userIdentity(store),
        treeOf(store, options.tree),
      ]);
      if (earlier) return earlier.trim();
      const commit = await commitTree(store, { ...options, author, message: withTrailers(options) });
      await writeRef(store, ref, commit);
      noteTree(store, tree, commit);
      return commit;
    }),
  );
}

export async function commitTree(
  store: ObjectStore,
  options: { tree: string; parent: string; merged?: string; message: string; author?: Identity; date?: string },
): Promise<string> {
  const { name, email } = options.author ?? tightship;
  const variables = Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, name],
      [`GIT_${role}_EMAIL`, email],
      [`GIT_${role}_DATE`, options.date],
    ]),
  );
  const args = [
    "commit-tree",
    "-p",
    options.parent,
    ...(options.merged ? ["-p", options.merged] : []),
    `${options.tree}^{tree}`,
  ];
  return (await git(args, inStore(store, { input: options.message, variables }))).trim();
}

async function userIdentity({ repository, env }: ObjectStore): Promise<Identity> {
  const config = await readConfig(repository, env, "^(user|author)\\.(name|email)$");
  const field = (key: keyof Identity) => {
    const value = config.get(`author.${key}`) || config.get(`user.${key}`) || "";
    return /[\p{L}\p{N}]/u.test(value) ? value : tightship[key];
  };
  return { name: field("name"), email: field("email") };
}

/** Lines of a model's message that git or a forge would take for a trailer, or for the end of the message, are quoted. */
function withTrailers({ message, trailers }: CommitOptions): string {
  const ours = new Set(Object.keys(trailers).map((key) => key.toLowerCase()));
  const isForged = (line: string) => {
    const key = /^([\w-]+)\s*:/.exec(line)?.[1]?.toLowerCase() ?? "";
    return ours.has(key) || /^tightship-|-by$/.test(key) || /^---(\s|$)|^. -+ >8 -+$/.test(line);
  };
  const body = message
    .replace(/\r\n?/g, "\n")
    .replace(/(?![\n\t])\p{Cc}/gu, "")
    .trim()
    .split("\n")
    .map((line) => (isForged(line) ? `> ${line}` : line).trimEnd())
    .join("\n");
  const lines = Object.entries(trailers).map(([key, value]) => `${key}: ${value.replace(/[\s\p{Cc}]+/gu, " ").trim()}`);
  return `${[body || "Update files", lines.join("\n")].join("\n\n").trimEnd()}\n`;
}
