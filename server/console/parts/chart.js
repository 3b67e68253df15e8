// A result as a chart: lines over a time or a number, bars by any other column, or a single row as it changes.

import { isNumeric, isTime } from "../api/answer.js";
import { h, valueOf } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { empty } from "./basics.js";

/** @typedef {import("../api/answer.js").Result} Result */
/** @typedef {import("../api/answer.js").Row} Row */
/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {{x: number, y: number, label: string}} Dot */

const MAX_BARS = 50;
const MAX_LINES = 8;
const MAX_MOMENTS = 300;
const NOW = { name: "time seen", type: "timestamp with time zone" };

const tickText = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 6, notation: "compact" }).format;

/** @type {(text: string | null) => number} */
const numberOf = (text) => (text === null ? NaN : Number(text));

/** @type {(text: string | null) => number} A time with no zone is drawn as it is written. */
const timeOf = (text) => Date.parse(text?.includes("T") && !text.endsWith("Z") ? `${text}Z` : String(text));

/** @type {(time: number, span: number) => string} */
function timeText(time, span) {
  const text = new Date(time).toISOString().replace("T", " ");
  return span > 5 * 864e5
    ? text.slice(0, 10)
    : span > 864e5
      ? text.slice(5, 16)
      : text.slice(11, span < 5000 ? 21 : 19);
}

/** @type {(low: number, high: number) => number[]} Round numbers that span both. */
function ticks(low, high) {
  const rough = high / 4 - low / 4 || 1;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(2, Math.ceil(high / step) - first + 1) }, (_, i) => (first + i) * step);
}

/** @type {(rows: Row[], x: number, y: number) => Child} */
function bars(rows, x, y) {
  const shown = rows.slice(0, MAX_BARS);
  const values = shown.map((row) => numberOf(row[y])).map((value) => (Number.isFinite(value) ? value : 0));
  const low = Math.min(0, ...values);
  const span = Math.max(0, ...values) - low || 1;
  const bar = (/** @type {number} */ value) => ({
    marginLeft: `${((Math.min(0, value) - low) / span) * 100}%`,
    width: `${(Math.abs(value) / span) * 100}%`,
  });
  return [
    h(
      "div.bars",
      null,
      shown.map((row, i) => [
        h("span", { title: row[x] }, row[x] ?? "NULL"),
        h("div", null, h("i", { style: bar(values[i]) })),
        h("b", null, row[y] ?? "NULL"),
      ]),
    ),
    rows.length > MAX_BARS && h("p.note", null, `The first ${MAX_BARS} of ${count(rows.length)} rows.`),
  ];
}

/** @type {(groups: Map<string, Dot[]>, timed: boolean) => Child} */
function lines(groups, timed) {
  const shown = [...groups].sort(([a], [b]) => a.localeCompare(b)).slice(0, MAX_LINES);
  const dots = shown.flatMap(([, line]) => line.sort((a, b) => a.x - b.x));
  if (dots.length === 0) return empty("overview", "No points to draw");
  const [left, right] = [Math.min(...dots.map(({ x }) => x)), Math.max(...dots.map(({ x }) => x))];
  const levels = ticks(Math.min(0, ...dots.map(({ y }) => y)), Math.max(0, ...dots.map(({ y }) => y)));
  const across = (/** @type {number} */ x) => (right > left ? ((x - left) / (right - left)) * 100 : 50);
  const down = (/** @type {number} */ y) => 100 - ((y - levels[0]) / (levels[levels.length - 1] - levels[0])) * 100;
  const marks = right > left ? [0, 0.25, 0.5, 0.75, 1].map((share) => left + share * (right - left)) : [left];
  return [
    h(
      "svg.lines",
      { role: "img", "aria-label": "A line chart of the result" },
      levels.map((level) => [
        h("line", { x2: "100%", y1: `${down(level)}%`, y2: `${down(level)}%` }),
        h("text", { x: -10, y: `${down(level)}%`, dy: 4, "text-anchor": "end" }, tickText(level)),
      ]),
      marks.map((x) =>
        h(
          "text",
          { x: `${across(x)}%`, y: "100%", dy: 22, "text-anchor": "middle" },
          timed ? timeText(x, right - left) : tickText(x),
        ),
      ),
      shown.map(([, line], i) =>
        h(
          "g",
          { class: `series-${i}` },
          h(
            "svg",
            { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
            h("polyline", { points: line.map(({ x, y }) => `${across(x)},${down(y)}`).join(" ") }),
          ),
          line.map(({ x, y, label }) =>
            h(
              "circle",
              { class: line.length > 40 ? "hidden" : null, cx: `${across(x)}%`, cy: `${down(y)}%`, r: 3 },
              h("title", null, label),
            ),
          ),
        ),
      ),
    ),
    h(
      "p.legend",
      null,
      shown.map(([name], i) => h("span", null, h("i", { class: `series-${i}` }), name)),
      groups.size > MAX_LINES && `and ${groups.size - MAX_LINES} more, not drawn`,
    ),
  ];
}

export class Chart {
  /** @type {Record<string, number>} The columns that the user has chosen, by the label of the choice. */
  #chosen = {};
  /** @type {Row[]} */
  #moments = [];

  /**
   * Notes the result's row, if it has only one.
   * @param {Result} result
   */
  record({ rows }) {
    if (rows.length !== 1) this.#moments = [];
    else this.#moments = [...this.#moments.slice(1 - MAX_MOMENTS), [...rows[0], new Date().toISOString()]];
  }

  /** @param {Result} result @returns {Child} */
  view(result) {
    const overTime = this.#moments.length > 0 && result.columns?.every(isNumeric);
    const columns = [...(result.columns ?? []), ...(overTime ? [NOW] : [])];
    const rows = overTime ? this.#moments : result.rows;
    const all = columns.map((_, i) => i);
    const numbers = all.filter((i) => isNumeric(columns[i]));
    if (numbers.length === 0) return empty("overview", "Nothing to draw", "A chart needs a column of numbers.");
    const labels = all.filter((i) => !isNumeric(columns[i]) && !isTime(columns[i]));

    /** @type {Child[]} */
    const controls = [];
    const choose = (/** @type {string} */ label, /** @type {number[]} */ options, /** @type {number} */ usual) => {
      const value = options.includes(this.#chosen[label]) ? this.#chosen[label] : usual;
      const onchange = (/** @type {Event} */ event) => (this.#chosen[label] = Number(valueOf(event)));
      const items = options.map((i) => h("option", { value: String(i) }, columns[i]?.name ?? "none"));
      controls.push(h("label", null, label, h("select", { value: String(value), onchange }, items)));
      return value;
    };
    const x = choose("By", all, all.find((i) => isTime(columns[i])) ?? labels[0] ?? 0);
    const y = choose("Value", numbers, numbers.find((i) => i !== x) ?? x);
    if (labels.includes(x)) return h("div.chart", null, h("div.controls", null, controls), bars(rows, x, y));

    const split = labels.length > 0 ? choose("A line for each", [-1, ...labels], labels[0]) : -1;
    const timed = isTime(columns[x]);
    /** @type {Map<string, Dot[]>} */
    const groups = new Map();
    for (const row of rows) {
      const name = split < 0 ? columns[y].name : (row[split] ?? "NULL");
      const dot = {
        x: (timed ? timeOf : numberOf)(row[x]),
        y: numberOf(row[y]),
        label: `${row[x]}\n${name}: ${row[y]}`,
      };
      if (!groups.has(name)) groups.set(name, []);
      if (Number.isFinite(dot.x) && Number.isFinite(dot.y)) groups.get(name)?.push(dot);
    }
    return h("div.chart", null, h("div.controls", null, controls), lines(groups, timed));
  }
}
