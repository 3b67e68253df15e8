import { clearHistory, readHistory, remember } from "../api/history.js";
import { MAX_ROWS } from "../api/http.js";
import { model } from "../api/model.js";
import { h, redraw } from "../lib/dom.js";
import { isQuery, nameAfter } from "../lib/sql_text.js";
import { card, coloured, empty, heading } from "../parts/basics.js";
import { Editor } from "../parts/editor.js";
import { icon } from "../parts/icons.js";
import { Results } from "../parts/results.js";

/** @typedef {import("../api/feed.js").Feed} Feed */
/** @typedef {import("../api/model.js").Relation} Relation */
/** @typedef {import("../lib/sql_text.js").Name} Name */

const EXAMPLE = `CREATE STREAM orders (region TEXT, amount NUMERIC(8,2), ts TIMESTAMP, WATERMARK FOR ts AS ts)
WITH (connector = 'datagen', retention = '10 minutes', "region.values" = 'north, south, east, west');

CREATE VIEW sales AS
SELECT region, count(*) AS orders, sum(amount) AS revenue FROM orders GROUP BY region;`;

// These outlast the page, so that looking at another one neither loses the text nor cancels a write.
const editor = new Editor();
/** @type {Results | null} */
let results = null;

/**
 * Puts SQL into the editor, for the user to run.
 * @param {string} sql
 */
export function edit(sql) {
  editor.replace(sql);
  location.hash = "#/sql";
}

export const welcome = () =>
  empty(
    "stream",
    "Nothing flows yet",
    "Create a stream for your events and a view of them, and they will show here with their rates.",
    h("button.button.primary", { onclick: () => edit(EXAMPLE) }, "Start with an example"),
  );

/** @type {(name: Name) => Relation | undefined} As the default search path finds it. */
function find({ schema, name }) {
  const named = [...model.relations.values()].filter((relation) => relation.name === name);
  const schemas = schema ? [schema] : [model.server.text.role, "public"];
  return schemas.flatMap((each) => named.filter((relation) => relation.schema === each))[0];
}

/** @type {(feed: Feed, name: Name, relation: Relation | undefined) => Promise<void>} */
export function subscribeTo(feed, name, relation) {
  if (relation?.kind !== "stream") return feed.follow(name);
  return feed.tail(name, (relation.in.streams?.n.rows_retained ?? 0) <= 5 * MAX_ROWS);
}

/** @type {(feed: Feed, sql: string) => Promise<void>} */
function start(feed, sql) {
  const subscribed = nameAfter(sql, "subscribe to", "subscribe");
  if (subscribed) return subscribeTo(feed, subscribed, find(subscribed));
  const whole = nameAfter(sql, "select * from", "table");
  const relation = whole && find(whole);
  // A subscription has no order, so a view that may have one of its own is polled.
  if (whole && relation && !relation.mayBeOrdered && (relation.kind === "table" || relation.in.views))
    return feed.follow(whole);
  return isQuery(sql) ? feed.poll(sql) : feed.once(sql);
}

async function runChosen() {
  const { text } = editor;
  const { sql, start: offset } = editor.chosen();
  if (sql.trim() === "" || results?.feed.state === "running") return;
  remember(sql.trim());
  editor.fault = -1;
  results?.feed.stop();
  const { feed } = (results = Object.assign(new Results(), { shape: results?.shape ?? "Table" }));
  await start(feed, sql);
  // The server counts code points, from 1.
  const position = feed.answer?.error?.position;
  if (position && editor.text === text && feed === results.feed)
    editor.fault = offset + [...sql].slice(0, position - 1).join("").length;
  redraw();
}

function historyCard() {
  const entries = readHistory();
  const entry = (/** @type {string} */ sql) =>
    h(
      "li",
      null,
      h(
        "button",
        { onclick: () => editor.replace(sql) },
        h("span", null, coloured(sql.slice(0, 200).replace(/[ \t]+/g, " "))),
      ),
    );
  return card(
    "History",
    entries.length > 0 && h("button.plain", { onclick: clearHistory }, "Clear"),
    entries.length > 0
      ? h("ul.history", null, entries.map(entry))
      : h("p.note", null, "What you run is kept in this browser, unless it may hold a secret."),
  );
}

/** @returns {import("../parts/basics.js").Page} */
export function sqlPage() {
  const stop = () => results?.feed.stop();
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Escape" && event.target instanceof HTMLTextAreaElement) stop();
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.repeat) return;
    event.preventDefault();
    runChosen();
  };
  return {
    stop: () => results?.feed.state !== "running" && stop(),
    view() {
      const state = results?.feed.state ?? "ended";
      const fault =
        editor.fault >= 0 &&
        h("button.plain.place", { onclick: () => editor.goToFault() }, `At ${editor.placeOfFault()}`);
      const idle = empty(
        "sql",
        "Results show here, and stay up to date",
        "A query is kept live, and SUBSCRIBE follows a relation. A statement that writes runs once.",
      );
      return [
        heading("SQL"),
        h(
          "div.workbench",
          { onkeydown },
          h(
            "section.card.writing",
            null,
            editor.view(),
            h(
              "div.toolbar",
              null,
              h(
                "button.button.primary",
                { id: "run", disabled: state === "running", onclick: runChosen },
                icon("run"),
                "Run",
              ),
              state !== "ended" &&
                h(
                  "button.button",
                  { id: "stop", onclick: stop },
                  icon("stop"),
                  state === "running" ? "Cancel" : "Stop",
                ),
              h("span.summary", null, h("kbd", null, "Ctrl"), h("kbd", null, "Enter"), " runs the selection, or all"),
            ),
          ),
          historyCard(),
          h("section.card.answer", { key: results }, results ? results.view({ fault }) : idle),
        ),
      ];
    },
  };
}
