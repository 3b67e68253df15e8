import { relationsOf } from "../api/model.js";
import { h } from "../lib/dom.js";
import { bytes, count, duration, percent, rate } from "../lib/format.js";
import { choices, empty, heading, link, searchBox, worstBadge } from "../parts/basics.js";
import { welcome } from "./sql.js";

/** @typedef {import("../api/model.js").Relation} Relation */
/** @typedef {import("../lib/format.js").Figure} Figure */

/** @type {[string, import("../lib/format.js").Format, (relation: Relation) => Figure][]} */
const COLUMNS = [
  ["Rows in", rate, ({ series }) => series.rate("rows_in")],
  ["Rows out", rate, ({ series }) => series.rate("rows_out")],
  ["Freshness p99", duration, ({ activity }) => activity.n.freshness_p99],
  ["Watermark lag", duration, ({ activity }) => activity.n.watermark_lag_seconds],
  ["Backlog", count, ({ activity }) => activity.n.sink_backlog ?? activity.n.source_lag],
  ["State", bytes, ({ activity }) => activity.n.state_bytes],
  ["CPU", percent, ({ series }) => series.rate("cpu_seconds")],
];

/** @returns {import("../parts/basics.js").Page} */
export function relationsPage() {
  let filter = "";
  let kinds = "All";
  let sortedBy = -1;

  const header = (/** @type {string} */ title, /** @type {number} */ i) => {
    const order = i < 0 ? "ascending" : "descending";
    return h(
      "th",
      { class: i >= 0 && "number", "aria-sort": i === sortedBy && order },
      h("button", { onclick: () => (sortedBy = i) }, title),
    );
  };
  const row = (/** @type {Relation} */ relation) =>
    h(
      "tr",
      null,
      h("td", null, h("div.named", null, link(relation), worstBadge(relation))),
      COLUMNS.map(([, format, figure]) => h("td.number", null, format(figure(relation)))),
    );

  return {
    view() {
      const ofKind = kinds === "All" ? relationsOf() : relationsOf(kinds.slice(0, -1).toLowerCase());
      const shown = ofKind.filter(({ id }) => id.toLowerCase().includes(filter.toLowerCase()));
      const figure = COLUMNS[sortedBy]?.[2];
      if (figure) shown.sort((a, b) => (figure(b) ?? -1) - (figure(a) ?? -1));
      const table = h(
        "table.listing",
        null,
        h(
          "thead",
          null,
          h(
            "tr",
            null,
            header("Name", -1),
            COLUMNS.map(([title], i) => header(title, i)),
          ),
        ),
        h("tbody", null, shown.map(row)),
      );
      return [
        heading(
          "Relations",
          h("p"),
          choices("Kind", ["All", "Streams", "Tables", "Views", "Sinks"], kinds, (chosen) => (kinds = chosen)),
          searchBox("Filter by name", filter, (text) => (filter = text)),
        ),
        h(
          "section.card.scrolls",
          null,
          relationsOf().length === 0 ? welcome() : shown.length === 0 ? empty("search", "Nothing matches") : table,
        ),
      ];
    },
  };
}
