// A figure with its recent past.

import { h } from "../lib/dom.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {import("../lib/format.js").Format} Format */

const WIDTH = 120;
const HEIGHT = 32;

/** @type {(values: (number | null)[]) => Child} */
function sparkline(values) {
  const known = values.flatMap((value) => value ?? []);
  if (known.length < 2) return h("div.spark");
  const top = Math.max(...known) * 1.25 || 1;
  const points = known.map((value, i) => `${(i / (known.length - 1)) * WIDTH},${(1 - value / top) * (HEIGHT - 1)}`);
  return h(
    "svg.spark",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    h("polygon", { points: `0,${HEIGHT} ${points.join(" ")} ${WIDTH},${HEIGHT}` }),
    h("polyline", { points: points.join(" ") }),
  );
}

/** @type {(label: string, format: Format, values: (number | null)[], note: Child) => Child} */
export const tile = (label, format, values, note) =>
  h(
    "div.tile",
    null,
    h("h2", null, label),
    h("strong", null, format(values.at(-1))),
    h("p", null, note),
    sparkline(values),
  );
