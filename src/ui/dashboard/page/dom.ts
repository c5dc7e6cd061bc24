/** Describes elements, and brings the page in line with the description. Text only ever becomes text nodes. */

export type Child = Tag | string | number | false | null | undefined | readonly Child[];

interface Props {
  /** Keeps an element, with its focus and what was typed in it, while its siblings come and go. */
  key?: string | number;
  /** The CSS variable `--share`, from 0 to 1. */
  share?: number;
  onclick?(event: MouseEvent): void;
  onsubmit?(event: SubmitEvent): void;
  [attribute: string]: unknown;
}

class Tag {
  constructor(
    readonly name: string,
    readonly props: Props,
    readonly children: readonly Child[],
  ) {}
}

/** `selector` is a tag's name and its classes, such as `p.muted`. */
export function h(selector: string, first?: Props | Child, ...rest: Child[]): Tag {
  const [name = "div", ...classes] = selector.split(".");
  const hasProps = typeof first === "object" && first?.constructor === Object;
  const props = { ...(hasProps && (first as Props)), class: classes.join(" ") || undefined };
  return new Tag(name, props, hasProps ? rest : [first as Child, ...rest]);
}

const drawn = new WeakMap<Node, { place: string; props: Props }>();

export function render(parent: Element, children: readonly Child[]): void {
  const wanted = new Map(placed(children, ""));
  const kept = new Map<string, ChildNode>();
  for (const node of [...parent.childNodes]) {
    const place = drawn.get(node)?.place;
    if (place !== undefined && wanted.has(place)) kept.set(place, node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const [place, child] of wanted) {
    const node = kept.get(place) ?? (child instanceof Tag ? document.createElement(child.name) : new Text());
    if (child instanceof Tag && node instanceof HTMLElement) {
      setProps(node, drawn.get(node)?.props ?? {}, child.props);
      render(node, child.children);
    } else if (node.textContent !== child) node.textContent = String(child);
    drawn.set(node, { place, props: child instanceof Tag ? child.props : {} });
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function placed(children: readonly Child[], path: string): [string, Tag | string][] {
  return children.flatMap((child, index): [string, Tag | string][] => {
    if (child instanceof Tag) return [[`${path}/${child.name}:${child.props.key ?? index}`, child]];
    if (typeof child === "object" && child) return placed(child, `${path}/${index}`);
    return child || child === 0 ? [[`${path}/${index}`, String(child)]] : [];
  });
}

/** Only what differs from the last description is set, so a section that the reader has opened stays open. */
function setProps(element: HTMLElement, before: Props, props: Props): void {
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (name === "key" || value === before[name]) continue;
    if (name === "share") element.style.setProperty("--share", String(Math.min(Number(value) || 0, 1)));
    else if (name.startsWith("on")) Object.assign(element, { [name]: value ?? null });
    else if (value === undefined || value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
}
