// What the changes of a subscription add up to, within the limits of a result.

import { MAX_CHARACTERS, orderOf, readRow } from "./answer.js";
import { MAX_ROWS } from "./http.js";

/** @typedef {import("./answer.js").Column} Column */

/** The rows of a table or view, by their JSON, with the number of copies of each. */
export class Contents {
  /** @type {Map<string, number>} */
  #copies = new Map();
  /** @type {[string, number][]} */
  #pending = [];
  #size = 0;
  #characters = 0;

  /** @param {string} row @param {number} diff @returns {boolean} Whether there is room. Rows go before others come. */
  add(row, diff) {
    this.#pending.push([row, diff]);
    this.#size += diff;
    this.#characters += diff * row.length;
    return this.#size <= MAX_ROWS && this.#characters <= MAX_CHARACTERS;
  }

  endEpoch() {
    for (const [row, diff] of this.#pending.splice(0)) {
      const copies = (this.#copies.get(row) ?? 0) + diff;
      if (copies > 0) this.#copies.set(row, copies);
      else this.#copies.delete(row);
    }
  }

  /** @param {Column[]} columns Rows are sorted by them, so that each stays in its place as it changes. */
  read(columns) {
    const orders = columns.map(orderOf);
    const rows = [...this.#copies].flatMap(([row, copies]) => Array(copies).fill(readRow(row, columns)));
    return rows.sort((a, b) => orders.reduce((order, compare, i) => order || compare(a[i], b[i]), 0));
  }
}

/** The last rows of a stream. */
export class Latest {
  /** @type {string[]} */
  #rows = [];
  #characters = 0;

  /** @param {string} row */
  add(row) {
    this.#rows.push(row);
    this.#characters += row.length;
    while (this.#rows.length > MAX_ROWS || this.#characters > MAX_CHARACTERS) {
      this.#characters -= this.#rows.shift()?.length ?? 0;
    }
    return true;
  }

  endEpoch() {}

  /** @param {Column[]} columns */
  read(columns) {
    return this.#rows.map((row) => readRow(row, columns)).reverse();
  }
}
