import { concernsOf } from "../api/health.js";
import { model } from "../api/model.js";
import { h } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { lineage } from "../lib/layout.js";
import { choices, empty, heading, searchBox } from "../parts/basics.js";
import { Graph, graphed } from "../parts/graph.js";
import { welcome } from "./sql.js";

/** @returns {import("../parts/basics.js").Page} */
export function graphPage() {
  const graph = new Graph();
  let filter = "";
  let scope = "All";
  return {
    view() {
      const all = graphed();
      const named = all.filter(({ id }) => id.toLowerCase().includes(filter.toLowerCase()));
      const wanted = scope === "All" ? named : named.filter((relation) => concernsOf(relation).length > 0);
      const related = lineage(
        wanted.map(({ id }) => id),
        model.edges,
      );
      const shown = all.filter(({ id }) => related.has(id));
      const nothing = empty(
        "search",
        "Nothing matches",
        "The graph shows each match with all that feeds it and all that it feeds.",
      );
      return [
        heading(
          "Graph",
          h("p", null, shown.length < all.length && `${count(shown.length)} of `, counted(all.length, "relation")),
          choices("Scope", ["All", "To look at"], scope, (chosen) => (scope = chosen)),
          searchBox("Filter by name", filter, (text) => (filter = text)),
        ),
        h(
          "div.fills",
          null,
          h("section.card", null, all.length === 0 ? welcome() : shown.length === 0 ? nothing : graph.view(shown)),
        ),
      ];
    },
  };
}
