// Rows that reached no result: late rows, dead letters, and rows that fail in a view.

import { model, relationsOf } from "../api/model.js";
import { h } from "../lib/dom.js";
import { count, rate } from "../lib/format.js";
import { qualified } from "../lib/sql_text.js";
import { card, empty, heading, link } from "../parts/basics.js";
import { polled } from "../parts/results.js";

/** @typedef {import("../api/model.js").Relation} Relation */
/** @typedef {import("../parts/basics.js").Page} Page */

const LATEST = 200;

/** @type {(stream: Relation) => Page} */
export function lateRows({ id }) {
  const late = [...model.relations.values()].find(({ lateRowsOf }) => lateRowsOf === id);
  if (!late)
    return {
      view: () =>
        empty("aside", "No late rows to show", "This stream does not keep them, or your role may not read them."),
    };
  const name = qualified(late);
  const sql = `SELECT * FROM ${name} OFFSET (SELECT greatest(count(*) - ${LATEST}, 0) FROM ${name})`;
  return polled(
    sql,
    [],
    empty("check", "No late rows", "A row is late if its time is behind the stream's horizon when it arrives."),
  );
}

/** @type {(source: Relation | null) => Page} */
export function deadLetters(source) {
  const sql = `
    SELECT failed_at, source, reason, position, encode(key, 'escape') AS key, encode(value, 'escape') AS value
    FROM freshet.dead_letters ${source ? "WHERE source = $1" : ""}
    ORDER BY failed_at DESC LIMIT ${LATEST}`;
  return polled(
    sql,
    source ? [source.id] : [],
    empty("check", "No dead letters", "Records that a source cannot decode or accept would show here."),
  );
}

/** @type {(view: Relation | null) => Page} */
export function failedRows(view) {
  const sql = `
    SELECT view_name, message, input, count, sqlstate
    FROM freshet.view_errors ${view ? "WHERE view_name = $1" : ""}`;
  return polled(
    sql,
    view ? [view.id] : [],
    empty(
      "check",
      "No failed rows to show",
      "A row that makes a view's expression fail is shown here to the view's owner.",
    ),
  );
}

function lateCounts() {
  const streams = relationsOf("stream").filter((stream) => stream.in.streams?.n.rows_late);
  if (streams.length === 0)
    return empty("check", "No late rows", "Every row has come before its stream's horizon passed it.");
  const row = (/** @type {Relation} */ stream) =>
    h(
      "tr",
      null,
      h("td", null, link(stream, "late")),
      h("td.number", null, count(stream.in.streams?.n.rows_late)),
      h("td.number", null, rate(stream.series.rate("late_rows"))),
    );
  return h(
    "table.listing",
    null,
    h(
      "thead",
      null,
      h("tr", null, h("th", null, "Stream"), h("th.number", null, "Late rows"), h("th.number", null, "Now")),
    ),
    h("tbody", null, streams.map(row)),
  );
}

/** @returns {Page} */
export function setAsidePage() {
  const [dead, failed] = [deadLetters(null), failedRows(null)];
  return {
    stop: () => [dead, failed].forEach((part) => part.stop?.()),
    view: () => [
      heading("Set aside", h("p", null, "Rows that reached no result")),
      card("Late rows", "Open a stream to see its rows", lateCounts()),
      card("Dead letters", `The latest ${LATEST}`, dead.view()),
      card("Failed rows", "Left out of their views until they are deleted", failed.view()),
    ],
  };
}
