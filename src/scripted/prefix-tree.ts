/** The end of a sequence of strings. Sequences that start alike share their nodes, so a history is stored once. */
export interface Prefix {
  readonly last: string;
  readonly parent: Prefix | undefined;
  readonly children: Map<string, Prefix>;
}

export function emptyPrefix(): Prefix {
  return { last: "", parent: undefined, children: new Map() };
}

export function extend(parent: Prefix, last: string): Prefix {
  return parent.children.getOrInsertComputed(last, () => ({ last, parent, children: new Map() }));
}

export function itemsOf(prefix: Prefix): string[] {
  const items: string[] = [];
  for (let node = prefix; node.parent; node = node.parent) items.push(node.last);
  return items.reverse();
}
