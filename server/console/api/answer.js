// Reads the server's JSON without JSON.parse touching a value, since that would round 64-bit integers and NUMERIC.

/** @typedef {{name: string, type: string}} Column */
/** @typedef {(string | null)[]} Row Each value as text. */
/** @typedef {{code?: string, message: string, severity?: string, detail?: string, hint?: string, context?: string,
 *             position?: number}} Message */
/** @typedef {{columns?: Column[], rows: Row[], omitted: number, command?: string}} Result */
/** @typedef {{results: Result[], notices: Message[], error?: Message}} Answer */

export const MAX_CHARACTERS = 16e6;

// An answer is {"results": [{"rows": [[...]]}]}.
const RESULT_DEPTH = 3;
const ROW_DEPTH = 5;

/** Follows the nesting of JSON text, one character at a time. */
class Nesting {
  depth = 0;
  inString = false;
  escaped = false;

  /** @param {string} c @returns {boolean} Whether it is outside all strings. */
  take(c) {
    if (this.inString) {
      this.inString = this.escaped || c !== '"';
      this.escaped = !this.escaped && c === "\\";
      return false;
    }
    if (c === "[" || c === "{") this.depth++;
    else if (c === "]" || c === "}") this.depth--;
    this.inString = c === '"';
    return !this.inString;
  }
}

/** @type {(json: string, columns: Column[]) => Row} Of an array or object with a value for each column. */
export function readRow(json, columns) {
  const nesting = new Nesting();
  /** @type {string[]} */
  const values = [];
  for (let i = 0, start = 1; i < json.length; i++) {
    if (!nesting.take(json[i]) || nesting.depth > 1) continue;
    if (json[i] === "," || nesting.depth === 0) values.push(json.slice(start, i).trim());
    if (json[i] === "," || json[i] === ":") start = i + 1;
  }
  return columns.map(({ type }, i) => {
    if (values[i] === "null") return null;
    return values[i].startsWith('"') && !/^jsonb?$/.test(type) ? JSON.parse(values[i]) : values[i];
  });
}

/** Takes an answer of any length piece by piece. It keeps the first rows of each result, and counts the rest. */
export class AnswerReader {
  #nesting = new Nesting();
  #outline = ""; // The document without its rows.
  /** @type {string | null} */
  #row = null;
  #betweenRows = false;
  #room = MAX_CHARACTERS;
  /** @type {{rows: string[], omitted: number}[]} */
  #results = [];

  /** @param {number} maxRows */
  constructor(maxRows) {
    this.maxRows = maxRows;
  }

  get #amongRows() {
    return this.#betweenRows || this.#row !== null;
  }

  /** @param {string} piece */
  take(piece) {
    const nesting = this.#nesting;
    for (const c of piece) {
      const bare = nesting.take(c);
      if (this.#row !== null) {
        if (this.#row.length <= this.#room) this.#row += c;
        if (nesting.depth < ROW_DEPTH) this.#endRow(this.#row);
      } else if (bare && c === "[" && nesting.depth === ROW_DEPTH) {
        this.#row = c;
      } else if (!bare || c !== "," || !this.#betweenRows) {
        // Notices are as deep as results, but come after them all.
        if (bare && c === "{" && nesting.depth === RESULT_DEPTH) this.#results.push({ rows: [], omitted: 0 });
        this.#outline += c;
        this.#betweenRows = false;
      }
    }
  }

  /** @param {string} row */
  #endRow(row) {
    const result = this.#results[this.#results.length - 1];
    if (result.omitted === 0 && result.rows.length < this.maxRows && row.length <= this.#room) {
      result.rows.push(row);
      this.#room -= row.length;
    } else {
      result.omitted++;
    }
    this.#row = null;
    this.#betweenRows = true;
  }

  /** @returns {Answer} Of the whole document, or of one result that was left among its rows. */
  finish() {
    /** @type {Partial<Answer>} */
    const outline = JSON.parse(this.#outline + (this.#amongRows ? "]}]}" : ""));
    const results = (outline.results ?? []).map((result, i) => {
      const { rows, omitted } = this.#results[i];
      return { ...result, rows: rows.map((row) => readRow(row, result.columns ?? [])), omitted };
    });
    return { results, notices: outline.notices ?? [], error: outline.error };
  }

  /** Whether `finish` may be called though more is to come. */
  get canStop() {
    return this.#amongRows && this.#results.some(({ omitted }) => omitted > 0);
  }
}

/** @type {(column: Column) => boolean} */
export const isNumeric = ({ type }) => /^(smallint|integer|bigint|real|double precision|numeric(\(.*\))?)$/.test(type);

/** @type {(column: Column) => boolean} */
export const isTime = ({ type }) => /^(date|timestamp[^[]*)$/.test(type);

/** @type {(column: Column) => (a: string | null, b: string | null) => number} NULLs go last. */
export const orderOf = (column) => {
  const numeric = isNumeric(column);
  return (a, b) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const byText = Number(a > b) - Number(a < b);
    // Numbers that differ only beyond a float's digits have digits in the same places.
    return numeric ? Number(a) - Number(b) || (a.startsWith("-") ? -byText : byText) : byText;
  };
};
