// The first tab of a relation: its figures, its place in the graph, and what it waits for.

import { Feed } from "../api/feed.js";
import { concernsOf, connectorOf } from "../api/health.js";
import { factsOf, model } from "../api/model.js";
import { h } from "../lib/dom.js";
import { NONE, bytes, count, counted, duration, percent, rate } from "../lib/format.js";
import { lineage } from "../lib/layout.js";
import { card, empty, facts, link, meter } from "../parts/basics.js";
import { concernList } from "../parts/concerns.js";
import { Graph, graphed } from "../parts/graph.js";
import { tile } from "../parts/tile.js";

/** @typedef {import("../api/model.js").Relation} Relation */
/** @typedef {import("../lib/dom.js").Child} Child */

/** @type {(relation: Relation) => Child} */
function tiles({ kind, series, activity: { n }, in: { streams } }) {
  const flow = (/** @type {string} */ label, /** @type {string} */ counter) =>
    tile(label, rate, series.rates(counter), `${count(n[counter])} since the start`);
  const state = tile("State", bytes, series.values("state_bytes"), `${count(n.state_entries)} entries`);
  if (kind === "view") {
    return [
      flow("Rows in", "rows_in"),
      flow("Rows out", "rows_out"),
      tile("Freshness p99", duration, series.values("freshness_p99"), `median ${duration(n.freshness_p50)}`),
      state,
      tile("CPU", percent, series.rates("cpu_seconds"), "of one core"),
    ];
  }
  if (kind === "sink")
    return [
      flow("Delivered", "rows_out"),
      tile("Waiting", count, series.values("sink_backlog"), `${bytes(n.sink_spooled_bytes)} in the outbox`),
    ];
  if (kind === "table")
    return [flow("Changes", "rows_in"), tile("Size", bytes, series.values("state_bytes"), "rows and indexes")];
  return [
    flow("Rows in", "rows_in"),
    tile("Watermark lag", duration, series.values("watermark_lag_seconds"), "behind the clock"),
    tile("Late rows", rate, series.rates("late_rows"), `${count(streams?.n.rows_late)} in all`),
  ];
}

/** @type {(relation: Relation) => Child} */
function watermark(relation) {
  const row = relation.in.watermarks;
  if (!row) return null;
  const { watermark: time, held_back_by: holder } = row.text;
  const input = model.relations.get(holder ?? "");
  const advice =
    holder?.startsWith("a partial match in ") && !input
      ? "It moves on when that match is decided or its deadline passes."
      : "Only newer rows move it. If a stream falls silent, set its idle_timeout or use ADVANCE WATERMARK.";
  return card(
    "Watermark",
    null,
    facts([
      ["Stands at", time?.replace("T", " ").replace(/(\.\d{3})\d+/, "$1") ?? "no row has come yet"],
      ["Behind the clock", duration(relation.activity.n.watermark_lag_seconds)],
      [
        "Waits for",
        input
          ? link(input)
          : (holder ?? (relation.kind === "view" ? "an input that your role may not see" : "newer rows")),
      ],
    ]),
    h("p.note", null, advice),
  );
}

/** @type {(relation: Relation) => Child} */
function storage({ activity: { n }, in: { views, streams } }) {
  if (streams) {
    const { rows_accepted, rows_retained, bytes_retained } = streams.n;
    return card(
      "Storage",
      null,
      facts([
        ["Rows accepted", count(rows_accepted)],
        ["Rows retained", count(rows_retained)],
        ["On disk", bytes(bytes_retained)],
      ]),
    );
  }
  if (!views) return null;
  const skew = typeof n.skew === "number" ? `${n.skew.toFixed(2)}× the mean` : NONE;
  return card(
    "State",
    null,
    facts([
      ["Rows in the result", count(views.n.stored_rows)],
      ["Entries of operators", count(views.n.state_entries)],
      ["Size", bytes(n.state_bytes)],
      ["Busiest worker", skew],
    ]),
  );
}

/** @type {(relation: Relation) => Child} */
function connector(relation) {
  const row = connectorOf(relation);
  if (!row) return null;
  const { n, text } = row;
  /** @type {[string, Child][]} */
  const own =
    relation.kind === "sink"
      ? [
          ["Delivered", counted(n.delivered, "change")],
          ["Lost", counted(n.lost, "row")],
        ]
      : [
          ["Position", text.position ?? NONE],
          ["Still to read", count(n.lag)],
          ["Dead letters", count(n.dead_letters)],
        ];
  const error =
    text.last_error &&
    h("p.note.error", null, `Last error, at ${text.last_error_at?.replace("T", " ")}: ${text.last_error}`);
  return card(
    relation.kind === "sink" ? "Target" : "Source",
    null,
    facts([["Connector", text.connector], ["State", text.state], ...own]),
    error,
  );
}

/** @type {(feed: Feed) => Child} */
function hotKeys({ answer }) {
  const keys = answer?.results[0] ? factsOf(answer.results[0]) : [];
  const rows = keys.map(({ n, text }) =>
    h(
      "li",
      { title: text.operator },
      h("code", null, text.key ?? "NULL"),
      meter(n.share ?? 0, "Share"),
      h("span", null, percent(n.share)),
    ),
  );
  return card(
    "Hottest keys",
    "share of rows",
    rows.length > 0 ? h("ul.keys", null, rows) : h("p.note", null, answer?.error?.message ?? "No key stands out."),
  );
}

/** @type {(relation: Relation) => import("../parts/basics.js").Page} */
export function summaryTab({ id, kind }) {
  const graph = new Graph();
  const keys = new Feed();
  if (kind === "view")
    keys.poll("SELECT operator, key, share FROM freshet.hot_keys WHERE view_name = $1 ORDER BY share DESC LIMIT 5", [
      id,
    ]);
  return {
    stop: () => keys.stop(),
    view() {
      const relation = /** @type {Relation} */ (model.relations.get(id));
      const concerns = concernsOf(relation);
      const related = lineage([id], model.edges);
      const measured = Boolean(relation.activity.text.name);
      const why =
        kind === "view"
          ? "It is computed each time it is read, or your role may not read it."
          : "Your role may not read it.";
      return [
        concerns.length > 0 && h("section.card", null, concernList(concerns, false)),
        measured
          ? h("div.tiles", null, tiles(relation))
          : !relation.in.backfills && h("section.card", null, empty(kind, "No figures", why)),
        measured &&
          h(
            "div.columns",
            null,
            watermark(relation),
            storage(relation),
            connector(relation),
            kind === "view" && hotKeys(keys),
          ),
        related.size > 1 &&
          card(
            "Lineage",
            null,
            graph.view(
              graphed().filter((other) => related.has(other.id)),
              id,
            ),
          ),
      ];
    },
  };
}
