import { h } from "../lib/dom.js";

// Strokes on a grid of 16 by 16.
/** @type {Record<string, string>} */
const PATHS = {
  stream: "M2 5.5c2-2 4-2 6 0s4 2 6 0M2 10.5c2-2 4-2 6 0s4 2 6 0",
  table: "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13",
  view: "M8 2l6 3.2-6 3.2-6-3.2zM2 8.2l6 3.2 6-3.2M2 11l6 3.2 6-3.2",
  sink: "M2 8h8M7 5l3 3-3 3M10.5 3h3v10h-3",
  overview: "M1.5 8.5h3l2-5.5 3 10 2-4.5h3",
  graph: "M1.5 6h4v4h-4zM10.5 2h4v4h-4zM10.5 10h4v4h-4zM5.5 8H8M10.5 4H8v8h2.5",
  relations: "M5.5 4H14M5.5 8H14M5.5 12H14M2.3 4h.2M2.3 8h.2M2.3 12h.2",
  sql: "M2.5 4l4 4-4 4M8.5 12.5h5",
  aside: "M2 9l1.8-6h8.4L14 9v4H2zM2 9h3.5l1 1.7h3l1-1.7H14",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5L14 14",
  theme: "M13.5 9.6A5.8 5.8 0 0 1 6.4 2.5a5.8 5.8 0 1 0 7.1 7.1z",
  out: "M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3",
  run: "M4.5 3l8 5-8 5z",
  stop: "M4 4h8v8H4z",
  check: "M3 8.5l3.3 3.3L13 4.5",
  alert: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.4v.1",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
};

/** @type {(name: string) => import("../lib/dom.js").Tree} */
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, h("path", { d: PATHS[name] }));
