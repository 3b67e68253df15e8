// Relations as boxes, with the rows that flow between them.

import { concernsOf, connectorOf } from "../api/health.js";
import { model } from "../api/model.js";
import { h, redraw } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { layOut, lineage } from "../lib/layout.js";
import { addressOf, badge, iconButton, kindMark } from "./basics.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {import("../api/model.js").Relation} Relation */
/** @typedef {import("../lib/layout.js").Point} Point */

const ROOMY = { width: 216, height: 62, columnGap: 60, rowGap: 18 };
const DENSE = { width: 224, height: 30, columnGap: 56, rowGap: 8, outline: true };
const MAX_ROOMY = 40;
const MARGIN = 24;
const LEAST_FIT = 0.7; // Below this, text is too small, and scrolling is better.

/** @type {(relation: Relation) => number | null} Rows a second that leave it, or that enter a stream or table. */
export const flowOf = ({ kind, series }) => series.rate(kind === "stream" || kind === "table" ? "rows_in" : "rows_out");

/** @type {(relation: Relation) => string} How far it is behind, in the terms of its kind. */
export function lagOf({ kind, activity: { n } }) {
  if (kind === "view") return typeof n.freshness_p99 === "number" ? `p99 ${format.duration(n.freshness_p99)}` : "";
  if (kind === "sink") return typeof n.sink_backlog === "number" ? `${format.compact(n.sink_backlog)} waiting` : "";
  if (n.source_lag) return `${format.compact(n.source_lag)} behind`;
  return typeof n.watermark_lag_seconds === "number" ? `lag ${format.duration(n.watermark_lag_seconds)}` : "";
}

/** @returns {Relation[]} Those that are maintained or read. Late rows are worth a box only if something reads them. */
export function graphed() {
  const read = new Set(model.edges.map(({ input }) => input));
  const stands = (/** @type {Relation} */ r) => r.lateRowsOf === null && (r.activity.text.name || r.in.backfills);
  return [...model.relations.values()].filter((relation) => read.has(relation.id) || stands(relation));
}

/** @type {(points: Point[]) => string} */
function pathThrough(points) {
  const steps = points.map(({ x, y }, i) => {
    if (i % 2 === 0) return `${i === 0 ? "M" : "L"}${x} ${y}`;
    const middle = (points[i - 1].x + x) / 2;
    return `C${middle} ${points[i - 1].y} ${middle} ${y} ${x} ${y}`;
  });
  return steps.join("");
}

/** @type {(relation: Relation, dense: boolean) => Child} */
function contents(relation, dense) {
  const [concern] = concernsOf(relation);
  const flow = format.rate(flowOf(relation));
  const name = [kindMark(relation.kind), h("strong", null, relation.id)];
  if (dense) return h("div", null, name, concern ? badge(concern.tone, concern.label) : h("span.flow", null, flow));
  const intake = relation.kind === "view" && `${format.rate(relation.series.rate("rows_in"))} → `;
  return [
    h("div", null, name, h("small", null, connectorOf(relation)?.text.connector)),
    h(
      "div",
      null,
      h("span.flow", null, h("span", null, intake), flow),
      concern ? badge(concern.tone, concern.label) : h("small", null, lagOf(relation)),
    ),
  ];
}

/**
 * Dragging the background scrolls.
 * @param {PointerEvent} event
 */
function drag(event) {
  const port = /** @type {HTMLElement} */ (event.currentTarget);
  const target = /** @type {Element} */ (event.target);
  if (event.pointerType !== "mouse" || event.button !== 0 || target === port || target.closest("a")) return;
  port.setPointerCapture(event.pointerId);
  port.onpointermove = ({ movementX, movementY }) => port.scrollBy(-movementX, -movementY);
  port.onlostpointercapture = () => (port.onpointermove = null);
}

export class Graph {
  /** @type {string | null} The node under the pointer or with the focus, whose lineage stands out. */
  #pointed = null;
  /** @type {number | null} Null to fit the width. */
  #zoom = null;
  #portWidth = 0;
  #shape = "";
  #layout = layOut([], [], ROOMY);

  /** @param {HTMLElement} port */
  #measure(port) {
    new ResizeObserver((_, observer) => {
      if (!port.isConnected) return observer.disconnect();
      this.#portWidth = port.offsetWidth;
      requestAnimationFrame(redraw);
    }).observe(port);
    this.#portWidth = port.offsetWidth;
    redraw();
  }

  /** @param {Relation[]} relations @param {string} [current] The one whose page this is. */
  view(relations, current) {
    const ids = new Set(relations.map(({ id }) => id));
    const edges = model.edges.filter(({ input, reader }) => ids.has(input) && ids.has(reader));
    const dense = ids.size > MAX_ROOMY;
    const sizes = dense ? DENSE : ROOMY;
    const shape = JSON.stringify([[...ids], edges]);
    if (shape !== this.#shape) [this.#shape, this.#layout] = [shape, layOut([...ids], edges, sizes)];
    const { corners, routes, width, height } = this.#layout;

    const zoom = this.#zoom ?? Math.max(LEAST_FIT, Math.min(1, (this.#portWidth - 3 * MARGIN) / width));
    const lit = this.#pointed !== null && ids.has(this.#pointed) ? lineage([this.#pointed], edges) : ids;
    const px = (/** @type {number} */ n) => `${n}px`;

    const lines = routes.map(({ edge, points }) => {
      const flows = flowOf(/** @type {Relation} */ (model.relations.get(edge.input)));
      const d = pathThrough(points);
      const dim = !lit.has(edge.input) || !lit.has(edge.reader);
      return h(
        "g.edge",
        { class: `${flows ? "flows" : ""} ${dim ? "dim" : ""}` },
        h("path", { d }),
        flows && !dense ? h("path.drops", { d }) : null,
      );
    });
    const boxes = relations.map((relation) => {
      const { x, y } = /** @type {Point} */ (corners.get(relation.id));
      const [point, leave] = [() => (this.#pointed = relation.id), () => (this.#pointed = null)];
      const props = {
        href: addressOf(relation.id),
        title: relation.id,
        class: lit.has(relation.id) ? null : "dim",
        "aria-current": relation.id === current ? "true" : null,
        style: { left: px(x), top: px(y), width: px(sizes.width), height: px(sizes.height) },
        onpointerenter: point,
        onfocus: point,
        onpointerleave: leave,
        onblur: leave,
      };
      return h("a.node", props, contents(relation, dense));
    });

    const zoomBy = (/** @type {number} */ factor) => () => (this.#zoom = Math.min(2, Math.max(0.1, zoom * factor)));
    return h(
      "div.graph",
      null,
      h(
        "div.port",
        { onpointerdown: drag, created: (/** @type {HTMLElement} */ port) => this.#measure(port) },
        h(
          "div.extent",
          { style: { width: px(width * zoom), height: px(height * zoom), padding: px(MARGIN) } },
          h(
            "div.sheet",
            { style: { transform: `scale(${zoom})` } },
            h("svg", { width, height, "aria-hidden": "true" }, lines),
            boxes,
          ),
        ),
      ),
      h(
        "div.zoom",
        null,
        iconButton("minus", "Zoom out", zoomBy(0.8)),
        iconButton("plus", "Zoom in", zoomBy(1.25)),
        iconButton("fit", "Fit the width", () => (this.#zoom = null)),
      ),
    );
  }
}
