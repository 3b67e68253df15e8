// Pages describe what they show, and `redraw` changes only what differs, so that focus, selections and scrolling
// outlast each update. A string is always a text node: nothing here parses markup.

/** @typedef {Record<string, unknown>} Props */
/** @typedef {{tag: string, props: Props, children: (Tree | string)[]}} Tree */
/** @typedef {Tree | string | number | boolean | null | undefined} Leaf */
/** @typedef {Leaf | Children} Child */
/** @typedef {{[index: number]: Child, length: number}} Children */

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, Tree>} */
const drawn = new WeakMap();
/** @type {(() => void)[]} */
let hooks = [];
let draw = () => {};
let scheduled = false;

/**
 * Of the props, `on...` are handlers, after which the page is redrawn; `style` is an object; an element whose `key`
 * changes is made anew; and `created` is called with a new element once it is in the document.
 * @param {string} selector Such as "a.button.primary".
 * @param {Props | null} [props]
 * @param {Child[]} children What is absent keeps its place, so that its siblings keep their elements.
 * @returns {Tree}
 */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, props?.class].filter(Boolean).join(" ");
  return { tag: tag || "div", props: { ...props, class: names || null }, children: flatten(children) };
}

/** @type {(child: Child) => (Tree | string)[]} */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  if (child === null || child === undefined || typeof child === "boolean") return [""];
  return [typeof child === "object" ? /** @type {Tree} */ (child) : String(child)];
}

/** @type {(root: Element, view: () => Child) => void} */
export function mount(root, view) {
  draw = () => patchChildren(root, flatten(view()));
  redraw();
}

export function redraw() {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    draw();
    const due = hooks;
    hooks = [];
    for (const hook of due) hook();
  });
}

/** @type {(parent: Element, children: (Tree | string)[]) => void} */
function patchChildren(parent, children) {
  const old = [...parent.childNodes];
  children.forEach((child, i) => {
    const node = patch(parent, old[i], child);
    if (!old[i]) parent.append(node);
    else if (node !== old[i]) old[i].replaceWith(node);
  });
  for (const extra of old.slice(children.length)) extra.remove();
}

/** @type {(parent: Element, node: Node | undefined, tree: Tree | string) => Node} */
function patch(parent, node, tree) {
  if (typeof tree === "string") {
    if (!(node instanceof Text)) return new Text(tree);
    if (node.data !== tree) node.data = tree;
    return node;
  }
  const last = node && drawn.get(node);
  if (last === tree) return /** @type {Node} */ (node);
  const reused = last?.tag === tree.tag && last.props.key === tree.props.key;
  const element = reused ? /** @type {HTMLElement} */ (node) : create(parent, tree);
  const before = reused ? last.props : {};
  patchChildren(element, tree.children);
  for (const name of Object.keys({ ...before, ...tree.props })) {
    if (before[name] !== tree.props[name] || name === "value") setProp(element, name, tree.props[name]);
  }
  drawn.set(element, tree);
  return element;
}

/** @type {(parent: Element, tree: Tree) => HTMLElement | SVGElement} */
function create(parent, { tag, props: { created } }) {
  const inSvg = tag === "svg" || parent.namespaceURI === SVG;
  const element = inSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
  if (typeof created === "function") hooks.push(() => created(element));
  return element;
}

/** @type {(element: HTMLElement | SVGElement, name: string, value: unknown) => void} */
function setProp(element, name, value) {
  if (name === "key" || name === "created") return;
  if (name.startsWith("on")) {
    Reflect.set(element, name, (/** @type {Event} */ event) => {
      if (typeof value === "function") value(event);
      redraw();
    });
  } else if (name === "style") {
    element.style.cssText = "";
    Object.assign(element.style, value);
  } else if (name === "value") {
    if (Reflect.get(element, name) !== value) Reflect.set(element, name, value ?? "");
  } else if (value === null || value === undefined || value === false) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true ? "" : String(value));
  }
}

/** @type {(event: Event) => string} */
export const valueOf = (event) => /** @type {HTMLInputElement} */ (event.target).value;

/** @type {(element: HTMLElement) => void} */
export const focus = (element) => element.focus();
