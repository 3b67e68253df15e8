import { allConcerns } from "../api/health.js";
import { model, relationsOf, total } from "../api/model.js";
import { h } from "../lib/dom.js";
import { bytes, count, counted, duration, percent, rate } from "../lib/format.js";
import { badge, card, heading } from "../parts/basics.js";
import { concernList } from "../parts/concerns.js";
import { Graph, graphed } from "../parts/graph.js";
import { tile } from "../parts/tile.js";
import { welcome } from "./sql.js";

const KINDS = ["stream", "table", "view", "sink"];

function tiles() {
  const { series, server } = model;
  const { n } = server;
  const sinks = relationsOf("sink");
  const budget = n.memory_budget_bytes;
  const memory = budget ? `${percent((n.memory_held_bytes ?? 0) / budget)} of ${bytes(budget)}` : "no budget";
  const checkpoint = n.checkpoints ? `took ${duration(n.checkpoint_duration_seconds)}` : "none since the start";
  return h(
    "div.tiles",
    null,
    tile("Rows in", rate, series.rates("rows_in"), `in ${count(series.rate("commits"))} commits a second`),
    tile("Freshness", duration, series.values("freshness"), "p99 of the slowest view"),
    tile(
      "Delivered",
      rate,
      series.rates("rows_delivered"),
      sinks.length ? `${counted(total(sinks, "sink_backlog"), "change")} waiting` : "no sinks",
    ),
    tile(
      "State in memory",
      bytes,
      series.values("memory_held_bytes"),
      `${memory} · ${bytes(n.resident_bytes)} resident`,
    ),
    tile(
      "Checkpoint age",
      duration,
      series.values("checkpoint_age_seconds"),
      `${checkpoint} · ${bytes(n.disk_free_bytes)} free`,
    ),
  );
}

/** @returns {import("../parts/basics.js").Page} */
export function overviewPage() {
  const graph = new Graph();
  return {
    view() {
      const concerns = allConcerns();
      const problems = concerns.filter(({ tone }) => tone !== "info");
      const status =
        problems.length > 0 ? badge(problems[0].tone, `${problems.length} to look at`) : badge("good", "Healthy");
      const census = KINDS.map((kind) => counted(relationsOf(kind).length, kind)).join(" · ");
      const relations = graphed();
      return [
        heading(
          "Overview",
          model.state === "connected" && status,
          h("p", null, `Up for ${duration(model.server.n.uptime_seconds)}`),
        ),
        tiles(),
        concerns.length > 0 && h("section.card", { "aria-label": "To look at" }, concernList(concerns, true)),
        h("div.fills", null, card("Dataflow", census, relations.length > 0 ? graph.view(relations) : welcome())),
      ];
    },
  };
}
