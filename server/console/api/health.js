// What is wrong, or in progress, as sentences.

import { counted, percent } from "../lib/format.js";
import { model, relationsOf } from "./model.js";

/** @typedef {import("./model.js").Relation} Relation */
/** @typedef {"bad" | "warn" | "info"} Tone */
/** @typedef {{tone: Tone, label: string, text: string, relation?: Relation, tab?: string}} Concern */

/** @type {Record<string, [Tone, string]>} By the state of a source or sink. */
const CONNECTOR_STATES = {
  retrying: ["bad", "Its connector failed, and is trying again."],
  failed: ["bad", "Its outbox was full, so rows are being dropped until ALTER SINK … RESUME."],
  full: ["warn", "Its outbox is full, so changes wait in memory."],
  held: ["warn", "A view before it has a failed row, so changes wait in memory."],
  paused: ["info", "It is paused."],
};

const TONES = ["bad", "warn", "info"];

/** @type {(concerns: Concern[]) => Concern[]} */
const worstFirst = (concerns) => concerns.sort((a, b) => TONES.indexOf(a.tone) - TONES.indexOf(b.tone));

/** @type {(relation: Relation) => import("./model.js").Facts | undefined} */
export const connectorOf = (relation) => relation.in.sources ?? relation.in.sinks;

/** @type {(relation: Relation) => number} From 0 to 1. */
export function backfillProgress(relation) {
  const { rows_read, rows_total } = relation.in.backfills?.n ?? {};
  return rows_total ? Math.min(1, (rows_read ?? 0) / rows_total) : 0;
}

/** @type {(relation: Relation) => Concern[]} */
export function concernsOf(relation) {
  /** @type {Concern[]} */
  const found = [];
  const { state, last_error } = connectorOf(relation)?.text ?? {};
  if (state && state in CONNECTOR_STATES) {
    const [tone, text] = CONNECTOR_STATES[state];
    found.push({ tone, label: state, text: state === "retrying" && last_error ? `${text} ${last_error}` : text });
  }
  if (relation.stopped) {
    found.push({ tone: "bad", label: "stopped", text: "It outgrew a quota of state, and has given up its rows." });
  }
  const { errors } = relation.activity.n;
  if (errors) {
    const text = `${counted(errors, "row")} failed, and ${errors === 1 ? "is" : "are"} left out of the result.`;
    found.push({ tone: "warn", label: counted(errors, "error"), text, tab: "errors" });
  }
  if (relation.series.rate("late_rows")) {
    found.push({ tone: "warn", label: "late rows", text: "Rows are arriving behind its watermark.", tab: "late" });
  }
  if (relation.series.rate("dead_letters")) {
    found.push({
      tone: "warn",
      label: "dead letters",
      text: "Records of its source are being set aside.",
      tab: "dead",
    });
  }
  const backfill = relation.in.backfills;
  if (backfill) {
    const text = `Backfill: ${backfill.text.phase}, ${counted(backfill.n.rows_read, "row")} read.`;
    found.push({ tone: "info", label: `filling ${percent(Math.floor(backfillProgress(relation) * 100) / 100)}`, text });
  }
  return worstFirst(found.map((concern) => ({ ...concern, relation })));
}

/** @returns {Concern[]} */
export function allConcerns() {
  const concerns = relationsOf().flatMap(concernsOf);
  if (model.server.n.writes_refused) {
    const text = model.server.text.refusal ?? "The server refuses writes. A superuser can see why.";
    concerns.unshift({ tone: "bad", label: "writes refused", text });
  }
  return worstFirst(concerns);
}
