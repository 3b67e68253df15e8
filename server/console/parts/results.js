// A feed's answer: its messages, and its rows as a table or a chart.

import { Feed } from "../api/feed.js";
import { h } from "../lib/dom.js";
import { count, counted, duration } from "../lib/format.js";
import { badge, choices, message } from "./basics.js";
import { Chart } from "./chart.js";
import { Grid } from "./grid.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {import("../api/answer.js").Result} Result */

const MAX_LISTED = 100;

/** @type {Record<string, string>} */
const LIVE = {
  polling: "by polling",
  subscribed: "by subscription",
  sampling: "with some rows skipped",
};

export class Results {
  feed = new Feed();
  shape = "Table";
  #grid = new Grid();
  #chart = new Chart();
  /** @type {Result | undefined} */
  #recorded;

  /** @param {{whenEmpty?: Child, fault?: Child}} extras `fault` goes with an error. @returns {Child} */
  view({ whenEmpty, fault } = {}) {
    const { answer, state, seconds } = this.feed;
    if (!answer) return h("div.empty", { role: "status" }, "Running…");
    const result = answer.error ? undefined : answer.results.filter(({ columns }) => columns).at(-1);
    if (result && result !== this.#recorded) this.#chart.record((this.#recorded = result));
    const others = answer.results.filter((other) => other !== result && other.command);
    return [
      h(
        "div.messages",
        null,
        answer.error && message(answer.error, fault),
        answer.notices.slice(0, MAX_LISTED).map((notice) => message(notice)),
        !answer.error &&
          others.length > 0 &&
          h(
            "p.commands",
            null,
            others.slice(-MAX_LISTED).map(({ command }) => badge("good", String(command))),
          ),
        answer.error &&
          others.length > 0 &&
          h(
            "p.note",
            null,
            `What the ${counted(others.length, "statement")} before it wrote is rolled back, unless it was committed.`,
          ),
      ),
      result && [
        h(
          "div.toolbar",
          null,
          choices("Show as", ["Table", "Chart"], this.shape, (shape) => (this.shape = shape)),
          h(
            "span.summary",
            null,
            summary(result),
            state !== "subscribed" && seconds !== null && ` · ${duration(seconds)}`,
          ),
          state in LIVE && h("span.live", { "data-state": state }, h("b", null, "Live"), LIVE[state]),
        ),
        result.rows.length === 0 && whenEmpty
          ? whenEmpty
          : this.shape === "Chart"
            ? this.#chart.view(result)
            : this.#grid.view(result),
      ],
    ];
  }
}

/** @type {(result: Result) => string} */
function summary({ rows, omitted, command }) {
  if (omitted === 0) return counted(rows.length, "row");
  return command
    ? `The first ${count(rows.length)} of ${count(rows.length + omitted)} rows`
    : `The first ${counted(rows.length, "row")} of more`;
}

/** @type {(sql: string, params: string[], whenEmpty: Child) => import("./basics.js").Page} */
export function polled(sql, params, whenEmpty) {
  const feed = new Feed();
  const grid = new Grid();
  feed.poll(sql, params);
  return {
    stop: () => feed.stop(),
    view() {
      const { error, results: [result] = [] } = feed.answer ?? {};
      if (error) return h("div.messages", null, message(error));
      return !result ? h("div.empty", null, "Loading…") : result.rows.length > 0 ? grid.view(result) : whenEmpty;
    },
  };
}
