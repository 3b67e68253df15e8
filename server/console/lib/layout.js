// Lays a graph with no cycles out from left to right, in the manner of Sugiyama: columns by depth, an order within each
// that makes few crossings, and then heights that keep edges level. Parts with no edge between them are stacked.

/** @typedef {{input: string, reader: string}} Edge */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number, columnGap: number, rowGap: number, outline?: boolean}} Sizes */
/**
 * @typedef {object} Layout
 * @property {Map<string, Point>} corners The top left of each node.
 * @property {{edge: Edge, points: Point[]}[]} routes Points 0 and 1 bound a curve, 1 and 2 a level line, and so on.
 * @property {number} width
 * @property {number} height
 */
/**
 * A node, or with no id the place where an edge passes a column.
 * @typedef {{id?: string, column: number, y: number, before: Slot[], after: Slot[]}} Slot
 */

const SWEEPS = 6;

/** @type {(ids: string[], edges: Edge[], sizes: Sizes) => Layout} */
export function layOut(ids, edges, sizes) {
  /** @type {Map<string, Slot>} */
  const nodes = new Map(ids.map((id) => [id, { id, column: 0, y: 0, before: [], after: [] }]));
  const ends = (/** @type {Edge} */ edge) => /** @type {Slot[]} */ ([nodes.get(edge.input), nodes.get(edge.reader)]);
  assignColumns([...nodes.values()], edges.map(ends));
  const chains = edges.map((edge) => ({ edge, slots: chain(ends(edge)) }));

  let top = 0;
  const stack = sizes.outline ? outline : arrange;
  for (const part of connectedParts([...nodes.values()])) top = stack(part, top, sizes) + sizes.rowGap;

  const left = (/** @type {Slot} */ slot) => slot.column * (sizes.width + sizes.columnGap);
  const sides = (/** @type {Slot} */ slot) => [0, sizes.width].map((dx) => ({ x: left(slot) + dx, y: slot.y }));
  return {
    corners: new Map([...nodes].map(([id, slot]) => [id, { x: left(slot), y: slot.y - sizes.height / 2 }])),
    routes: chains.map(({ edge, slots }) => ({ edge, points: slots.flatMap(sides).slice(1, -1) })),
    width: Math.max(0, ...[...nodes.values()].map(left)) + sizes.width,
    height: Math.max(0, top - sizes.rowGap),
  };
}

/** @type {(nodes: Slot[], links: Slot[][]) => void} */
function assignColumns(nodes, links) {
  for (let moved = true, round = 0; moved && round < nodes.length; round++) {
    moved = false;
    for (const [input, reader] of links) {
      if (reader.column > input.column) continue;
      reader.column = input.column + 1;
      moved = true;
    }
  }
  // A node with no input stands just before its first reader.
  for (const root of nodes.filter(({ column }) => column === 0)) {
    const readers = links.filter(([input]) => input === root).map(([, reader]) => reader.column);
    if (readers.length > 0) root.column = Math.min(...readers) - 1;
  }
}

/** @type {(ends: Slot[]) => Slot[]} Links the two through a slot in each column between them. */
function chain([input, reader]) {
  const slots = [input];
  for (let column = input.column + 1; column < reader.column; column++)
    slots.push({ column, y: 0, before: [], after: [] });
  slots.push(reader);
  for (let i = 1; i < slots.length; i++) {
    slots[i - 1].after.push(slots[i]);
    slots[i].before.push(slots[i - 1]);
  }
  return slots;
}

/** @type {(nodes: Slot[]) => Slot[][]} The largest first. */
function connectedParts(nodes) {
  const seen = new Set();
  const parts = [];
  for (const node of nodes) {
    if (seen.has(node)) continue;
    const part = new Set([node]);
    for (const slot of part) {
      seen.add(slot);
      for (const neighbour of [...slot.after, ...slot.before]) part.add(neighbour);
    }
    parts.push([...part]);
  }
  return parts.sort((a, b) => b.length - a.length);
}

/** @type {(part: Slot[], top: number, sizes: Sizes) => number} Sets each height, and gives the part's bottom. */
function arrange(part, top, sizes) {
  const room = (/** @type {Slot} */ slot) => (slot.id === undefined ? 0 : sizes.height);
  /** @type {Slot[][]} */
  const columns = [];
  for (const slot of part) (columns[slot.column] ??= []).push(slot);

  const distance = (/** @type {Slot} */ a, /** @type {Slot} */ b) => (room(a) + room(b)) / 2 + sizes.rowGap;
  const settle = (/** @type {Slot[]} */ column, /** @type {(slot: Slot) => Slot[]} */ neighbours) => {
    for (const slot of column) {
      const near = neighbours(slot);
      if (near.length > 0) slot.y = near.reduce((sum, { y }) => sum + y, 0) / near.length;
    }
    separate(column, distance);
  };
  const filled = columns.filter(Boolean);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const column of filled) settle(column, ({ before }) => before);
    for (const column of [...filled].reverse()) settle(column, ({ after, before }) => (after.length ? after : before));
  }
  for (const column of filled) settle(column, ({ before, after }) => (before.length ? before : after));

  const shift = top - part.reduce((least, slot) => Math.min(least, slot.y - room(slot) / 2), Infinity);
  for (const slot of part) slot.y = Math.round(slot.y + shift);
  return part.reduce((most, slot) => Math.max(most, slot.y + room(slot) / 2), top);
}

/**
 * Puts each node level with its first reader, as in an outline. A graph that is many screens tall then starts at its
 * top left.
 * @type {(part: Slot[], top: number, sizes: Sizes) => number} Sets each height, and gives the part's bottom.
 */
function outline(part, top, { height, rowGap }) {
  const placed = new Set();
  let y = top + height / 2;
  const place = (/** @type {Slot} */ slot) => {
    placed.add(slot);
    slot.y = y;
    for (const next of slot.after) if (!placed.has(next)) place(next);
    if (y === slot.y) y += height + rowGap;
  };
  part.filter(({ before }) => before.length === 0).forEach(place);
  return y - height / 2 - rowGap;
}

/**
 * Moves slots apart by the least sum of squares, by pooling each run that would overlap.
 * @type {(column: Slot[], distance: (above: Slot, below: Slot) => number) => void}
 */
function separate(column, distance) {
  column.sort((a, b) => a.y - b.y);
  let offset = 0;
  const offsets = column.map((slot, i) => (offset += i === 0 ? 0 : distance(column[i - 1], slot)));
  /** @type {{sum: number, size: number}[]} */
  const pools = [];
  column.forEach((slot, i) => {
    const pool = { sum: slot.y - offsets[i], size: 1 };
    for (let last; (last = pools.at(-1)) && last.sum / last.size > pool.sum / pool.size; pools.pop()) {
      pool.sum += last.sum;
      pool.size += last.size;
    }
    pools.push(pool);
  });
  let i = 0;
  for (const { sum, size } of pools) for (const end = i + size; i < end; i++) column[i].y = sum / size + offsets[i];
}

/** @type {(ids: Iterable<string>, edges: Edge[]) => Set<string>} These, all that feeds them and all that they feed. */
export function lineage(ids, edges) {
  const walk = (/** @type {keyof Edge} */ from, /** @type {keyof Edge} */ to) => {
    const found = new Set(ids);
    for (let size = -1; size < found.size;) {
      size = found.size;
      for (const edge of edges) if (found.has(edge[from])) found.add(edge[to]);
    }
    return found;
  };
  return new Set([...walk("input", "reader"), ...walk("reader", "input")]);
}
