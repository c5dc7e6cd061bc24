/** Discord's documented limits on what a bot sends. Each function returns what is wrong, or nothing. */

const within = (text, least, most) => typeof text === "string" && text.length >= least && text.length <= most;
const first = (rules) => Object.keys(rules).find((name) => !rules[name]);

export function messageProblem({ content, nonce = "", components = [], attachments = [] }, files, isEdit = false) {
  const buttons = components.flatMap((row) => row.components);
  return first({
    "content is over 2,000 characters": within(content ?? "", 0, 2_000),
    "the message is empty": isEdit || content?.trim() || files.length > 0,
    "the nonce is over 25 characters": within(nonce, 0, 25),
    "there are over 5 rows, or a row has not 1 to 5 buttons":
      components.length <= 5 && components.every((row) => row.components.length >= 1 && row.components.length <= 5),
    "a button's label or id is too long": buttons.every(
      (one) => within(one.label, 1, 80) && within(one.custom_id, 1, 100),
    ),
    "two buttons have one id": new Set(buttons.map((one) => one.custom_id)).size === buttons.length,
    "an edit uploads a file that `attachments` does not list":
      !isEdit || files.every((_, index) => attachments.some(({ id }) => Number(id) === index)),
    "the request is over 25 MiB": files.reduce((sum, { size }) => sum + size, 0) <= 25 << 20,
    "a file is over 10 MiB, or there are over 10": files.length <= 10 && files.every(({ size }) => size <= 10 << 20),
  });
}

export function modalProblem({ custom_id, title, components }) {
  return first({
    "the form's id or title is too long": within(custom_id, 1, 100) && within(title, 1, 45),
    "a field has no fitting label": components.every(({ type, label }) => type === 18 && within(label, 1, 45)),
  });
}

export function commandProblem({ name, description, options = [] }) {
  const required = options.map((option) => Boolean(option.required));
  return (
    first({
      [`${name} is no command name`]: /^[-_a-z0-9]{1,32}$/.test(name),
      [`${name} has no fitting description`]: within(description, 1, 100),
      [`${name} has two options of one name`]: new Set(options.map((option) => option.name)).size === options.length,
      [`${name} has over 25 options`]: options.length <= 25,
      [`${name} has a required option after an optional one`]: !/false.*true/.test(required.join()),
    }) ?? options.map(commandProblem).find(Boolean)
  );
}

/** Whom a message pings. With no `allowed_mentions`, that is everyone whom it mentions. */
export function pingsOf({ content = "", allowed_mentions: allowed, message_reference: reply }) {
  const parses = (kind) => !allowed || allowed.parse?.includes(kind);
  const mentioned = (pattern) => [...content.matchAll(pattern)].map(([, id]) => id);
  return [
    ...mentioned(/@(everyone|here)/g).filter(() => parses("everyone")),
    ...mentioned(/<@&(\d+)>/g).filter((id) => parses("roles") || allowed.roles?.includes(id)),
    ...mentioned(/<@!?(\d+)>/g).filter((id) => parses("users") || allowed.users?.includes(id)),
    ...(reply && (!allowed || allowed.replied_user) ? ["the author replied to"] : []),
  ];
}

/** A fixed window for each key, as Discord's buckets are. */
export function rateLimiter(limit, windowMs) {
  const windows = new Map();
  return (key) => {
    const now = Date.now();
    const window = windows.get(key)?.ends > now ? windows.get(key) : { ends: now + windowMs, used: 0 };
    windows.set(key, window);
    return { limit, remaining: limit - ++window.used, seconds: (window.ends - now) / 1000 };
  };
}
