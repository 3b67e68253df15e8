// A result as a table.

import { isNumeric } from "../api/answer.js";
import { h } from "../lib/dom.js";

/** @typedef {import("../api/answer.js").Result} Result */
/** @typedef {import("../lib/dom.js").Tree} Tree */

const ROW_HEIGHT = 30; // As in sql.css.
const ROWS_DRAWN = 90;
const STEP = 15;
const MAX_CELL = 300;

/** Draws only the rows near those that are in sight. A click on a value shows all of it. */
export class Grid {
  #first = 0;
  /** @type {{column: string, value: string} | null} */
  #opened = null;

  /** @param {Result} result @returns {Tree} */
  view({ columns = [], rows }) {
    const first = Math.max(0, Math.min(this.#first, rows.length - ROWS_DRAWN));
    const drawn = rows.slice(first, first + ROWS_DRAWN);
    const sides = columns.map((column) => (isNumeric(column) ? "number" : null));
    const gap = (/** @type {number} */ n) =>
      h("tbody", { "aria-hidden": "true" }, h("tr.gap", { style: { height: `${n * ROW_HEIGHT}px` } }));
    const onscroll = (/** @type {Event} */ { target }) => {
      const top = /** @type {Element} */ (target).scrollTop / ROW_HEIGHT;
      this.#first = (Math.floor(top / STEP) - 1) * STEP;
    };
    const cell = (/** @type {string | null} */ value, /** @type {number} */ i) => {
      if (value === null) return h("td.null", { class: sides[i] }, "NULL");
      if (value.length <= 60 && !value.includes("\n")) return h("td", { class: sides[i] }, value);
      const onclick = () => (this.#opened = { column: columns[i].name, value });
      return h(
        "td",
        { class: sides[i] },
        h("button.long", { title: "Show all of it", onclick }, value.slice(0, MAX_CELL)),
      );
    };
    return h(
      "div.result",
      null,
      h(
        "div.grid",
        { tabindex: 0, role: "region", "aria-label": "Rows", onscroll },
        h(
          "table",
          null,
          h(
            "thead",
            null,
            h(
              "tr",
              null,
              columns.map(({ name, type }, i) =>
                h("th", { class: sides[i] }, h("span", null, name), h("small", null, type)),
              ),
              h("td.rest"),
            ),
          ),
          gap(first),
          h(
            "tbody.rows",
            null,
            drawn.map((row) => h("tr", null, row.map(cell), h("td.rest"))),
          ),
          gap(rows.length - first - drawn.length),
        ),
      ),
      this.#opened &&
        h(
          "dialog.value",
          {
            created: (/** @type {HTMLDialogElement} */ dialog) => dialog.showModal(),
            onclose: () => (this.#opened = null),
          },
          h(
            "header",
            null,
            h("h2", null, this.#opened.column),
            h("button.button", { onclick: () => (this.#opened = null) }, "Close"),
          ),
          h("pre", null, this.#opened.value),
        ),
    );
  }
}
