// The page of one stream, table, view or sink, and those of its tabs that are a query.

import { Feed } from "../api/feed.js";
import { MAX_ROWS } from "../api/http.js";
import { model } from "../api/model.js";
import { h } from "../lib/dom.js";
import { qualified } from "../lib/sql_text.js";
import { addressOf, card, coloured, empty, heading, kindMark, message, worstBadge } from "../parts/basics.js";
import { icon } from "../parts/icons.js";
import { plan } from "../parts/plan.js";
import { Results, polled } from "../parts/results.js";
import { deadLetters, failedRows, lateRows } from "./set_aside.js";
import { edit, subscribeTo } from "./sql.js";
import { summaryTab } from "./summary.js";

/** @typedef {import("../api/model.js").Relation} Relation */
/** @typedef {import("../parts/basics.js").Page} Page */
/** @typedef {import("../lib/dom.js").Child} Child */

/** @type {(relation: Relation) => boolean} */
const isMaintained = (relation) => relation.in.views !== undefined;

/** @type {(title: string, note: string, page: Page) => Page} */
const inCard = (title, note, { view, stop }) => ({ view: () => card(title, note, view()), stop });

/** @type {(relation: Relation) => Page} */
function rowsTab(relation) {
  const results = new Results();
  if (relation.kind === "view" && !isMaintained(relation)) results.feed.poll(`SELECT * FROM ${qualified(relation)}`);
  else subscribeTo(results.feed, relation, relation);
  const whenEmpty = empty(relation.kind, "No rows yet", "They will show here as they come.");
  return {
    view: () => h("div.fills", null, h("section.card", null, results.view({ whenEmpty }))),
    stop: () => results.feed.stop(),
  };
}

/** @type {(sql: string, params: string[], show: (values: (string | null)[]) => Child) => Page} */
function ofOneColumn(sql, params, show) {
  const feed = new Feed();
  feed.poll(sql, params);
  return {
    stop: () => feed.stop(),
    view() {
      const { error, results: [result] = [] } = feed.answer ?? {};
      if (error) return h("div.messages", null, message(error));
      return result
        ? [
            show(result.rows.map(([value]) => value)),
            result.omitted > 0 && h("p.note", null, `Cut after ${MAX_ROWS} lines.`),
          ]
        : h("div.empty", null, "Loading…");
    },
  };
}

/** @type {(relation: Relation) => Page} */
const planTab = (relation) =>
  inCard(
    "Plan",
    "Each operator stands above its inputs",
    ofOneColumn(`EXPLAIN ANALYZE VIEW ${qualified(relation)}`, [], (lines) => plan(lines.map(String))),
  );

/** @type {(relation: Relation) => Page} */
function definitionTab({ schema, name }) {
  const sql = "SELECT definition FROM freshet.relations WHERE schema_name = $1 AND name = $2";
  const hidden = empty("sql", "Your role may not see this definition");
  return inCard(
    "Definition",
    "",
    ofOneColumn(sql, [schema, name], ([text]) => (text ? h("pre.definition", null, coloured(text)) : hidden)),
  );
}

/** @type {(relation: Relation) => Page} */
function matchesTab({ id }) {
  const sql = "SELECT key, matched, rows, started, deadline FROM freshet.partial_matches WHERE view_name = $1";
  return inCard(
    "Partial matches",
    "Shown to the view's owner",
    polled(sql, [id], empty("check", "No match is under way")),
  );
}

/** @type {{id: string, title: string, applies: (r: Relation) => unknown, open: (r: Relation) => Page}[]} */
const TABS = [
  { id: "", title: "Summary", applies: () => true, open: summaryTab },
  { id: "rows", title: "Rows", applies: ({ kind }) => kind !== "sink", open: rowsTab },
  { id: "plan", title: "Plan", applies: isMaintained, open: planTab },
  {
    id: "matches",
    title: "Partial matches",
    applies: ({ activity }) => typeof activity.n.partial_matches === "number",
    open: matchesTab,
  },
  {
    id: "errors",
    title: "Errors",
    applies: isMaintained,
    open: (r) => inCard("Failed rows", "Left out until they are deleted", failedRows(r)),
  },
  {
    id: "late",
    title: "Late rows",
    applies: (r) => r.kind === "stream" && r.in.watermarks,
    open: (r) => inCard("Late rows", "The latest 200", lateRows(r)),
  },
  {
    id: "dead",
    title: "Dead letters",
    applies: (r) => r.in.sources,
    open: (r) => inCard("Dead letters", "The latest 200", deadLetters(r)),
  },
  { id: "definition", title: "Definition", applies: () => true, open: definitionTab },
];

/** @type {(id: string, tabId: string) => Page} */
export function relationPage(id, tabId) {
  /** @type {Page | null} */
  let tab = null;
  let opened = tabId;
  const stop = () => {
    tab?.stop?.();
    tab = null;
  };
  return {
    stop,
    view() {
      const relation = model.relations.get(id);
      if (!relation) {
        stop();
        const advice = "It may have been dropped or renamed, or your role may not see it.";
        return h(
          "section.card",
          null,
          empty("search", `There is no relation “${id}”`, advice, h("a", { href: "#/relations" }, "See all relations")),
        );
      }
      const tabs = TABS.filter(({ applies }) => applies(relation));
      const current = tabs.find((candidate) => candidate.id === tabId) ?? tabs[0];
      if (current.id !== opened) stop();
      opened = current.id;
      tab ??= current.open(relation);
      const query = `${relation.kind === "stream" ? "SUBSCRIBE" : "SELECT * FROM"} ${qualified(relation)}`;
      return [
        heading(
          [kindMark(relation.kind), h("span", null, id)],
          worstBadge(relation),
          h("p", null, relation.kind),
          relation.kind !== "sink" && h("button.button", { onclick: () => edit(query) }, icon("sql"), "Query"),
        ),
        h(
          "nav.tabs",
          { "aria-label": "Parts" },
          tabs.map((each) =>
            h("a", { href: addressOf(id, each.id), "aria-current": each === current && "page" }, each.title),
          ),
        ),
        tab.view(),
      ];
    },
  };
}
