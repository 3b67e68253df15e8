// What the server holds and does, read from the schema `freshet` once a second.

import { redraw } from "../lib/dom.js";
import { isNumeric } from "./answer.js";
import { pause } from "./feed.js";
import { LOGIN_NEEDED, UNREACHABLE, run } from "./http.js";

/** @typedef {{n: Record<string, number | null>, text: Record<string, string | null>}} Facts A row, by column. */
/**
 * @typedef {object} Relation
 * @property {string} id Its name, with its schema unless that is public.
 * @property {string} schema
 * @property {string} name
 * @property {string} kind "stream", "table", "view" or "sink".
 * @property {string | null} lateRowsOf The id of the stream whose late rows it holds.
 * @property {boolean} mayBeOrdered Whether its definition may have an ORDER BY.
 * @property {boolean} stopped By its owner's quota.
 * @property {Facts} activity Empty if it is not maintained, or if the role may not read it.
 * @property {Partial<Record<typeof DETAILS[number], Facts>>} in Its row in each of those.
 * @property {Series} series
 */

const DETAILS = /** @type {const} */ (["streams", "views", "sources", "sinks", "watermarks", "backfills"]);
const MAX_ROWS = 50_000;
const PERIOD_MS = 1000;
const PATIENCE_MS = 10_000;
const SAMPLES = 120;
const RATE_SAMPLES = 3;

// A stream's late rows are in a stream with the same definition.
const SQL = `
  SELECT current_user AS role, * FROM freshet.server;
  SELECT r.schema_name, r.name, r.kind, s.name AS late_rows_of, r.definition ~* 'order[^,]*by' AS may_be_ordered
  FROM freshet.relations r LEFT JOIN freshet.relations s
    ON s.schema_name = r.schema_name AND s.name || '_late' = r.name AND s.kind = 'stream' AND r.kind = 'stream'
    AND s.definition IS NOT DISTINCT FROM r.definition
  WHERE r.schema_name <> 'freshet' ORDER BY r.schema_name, r.name;
  SELECT input, reader FROM freshet.edges ORDER BY input, reader;
  SELECT stopped_views FROM freshet.quotas WHERE stopped_views IS NOT NULL;
  ${["activity", ...DETAILS].map((name) => `SELECT * FROM freshet.${name};`).join("\n")}`;

/** The latest samples of a row's numbers. */
export class Series {
  /** @type {{time: number, n: Facts["n"]}[]} */
  #samples = [];

  /** @param {number} time The server's uptime, which goes back at a restart. @param {Facts["n"]} n */
  add(time, n) {
    this.#samples = [...this.#samples.filter((sample) => sample.time < time).slice(1 - SAMPLES), { time, n }];
  }

  /** @param {string} column */
  values(column) {
    return this.#samples.map(({ n }) => n[column] ?? null);
  }

  /** @param {string} counter @param {number} [at] @returns {number | null} Its rise a second, over a few seconds. */
  rate(counter, at = this.#samples.length - 1) {
    if (at < 1) return null;
    const [from, to] = [this.#samples[Math.max(0, at - RATE_SAMPLES)], this.#samples[at]];
    const rise = (to.n[counter] ?? NaN) - (from.n[counter] ?? NaN);
    return rise >= 0 ? rise / (to.time - from.time) : null;
  }

  /** @param {string} counter */
  rates(counter) {
    return this.#samples.map((_, at) => this.rate(counter, at));
  }
}

/** @type {() => Facts} */
const noFacts = () => ({ n: {}, text: {} });

export const model = {
  /** @type {"connecting" | "connected" | "away" | "signed out" | "refused"} */
  state: "connecting",
  /** @type {import("./answer.js").Message | undefined} */
  error: undefined,
  /** @type {Date | null} */
  updated: null,
  server: noFacts(),
  /** Of the server's figures, with `rows_in`, `rows_delivered` and `freshness` over all relations. */
  series: new Series(),
  /** @type {Map<string, Relation>} */
  relations: new Map(),
  /** @type {import("../lib/layout.js").Edge[]} */
  edges: [],
};

/** @type {(result: import("./answer.js").Result) => Facts[]} */
export function factsOf({ columns = [], rows }) {
  const numeric = columns.map(isNumeric);
  return rows.map((row) => {
    const facts = noFacts();
    columns.forEach(({ name }, i) => {
      if (numeric[i]) facts.n[name] = row[i] === null ? null : Number(row[i]);
      else facts.text[name] = row[i];
    });
    return facts;
  });
}

/** @type {(schema: string, name: string) => string} */
const idOf = (schema, name) => (schema === "public" ? name : `${schema}.${name}`);

/** @type {(...kinds: string[]) => Relation[]} Streams of late rows are left to the pages of their own streams. */
export const relationsOf = (...kinds) =>
  [...model.relations.values()].filter((r) => r.lateRowsOf === null && (kinds.length === 0 || kinds.includes(r.kind)));

/** @type {(relations: Relation[], column: string) => number} */
export const total = (relations, column) => relations.reduce((sum, { activity }) => sum + (activity.n[column] ?? 0), 0);

/** @type {(results: Facts[][]) => void} */
function absorb([[server], relations, edges, quotas, ...others]) {
  const time = server.n.uptime_seconds ?? 0;
  const restarted = time < (model.server.n.uptime_seconds ?? 0);
  const [activity, ...details] = others.map((rows) => new Map(rows.map((facts) => [facts.text.name, facts])));
  const before = restarted ? new Map() : model.relations;

  model.server = server;
  model.edges = edges.map(({ text }) => ({ input: String(text.input), reader: String(text.reader) }));
  model.relations = new Map();
  for (const { text } of relations) {
    const [schema, name] = [String(text.schema_name), String(text.name)];
    const id = idOf(schema, name);
    /** @type {Relation} */
    const relation = {
      id,
      schema,
      name,
      kind: String(text.kind).replace("materialized ", ""),
      lateRowsOf: text.late_rows_of === null ? null : idOf(schema, text.late_rows_of),
      mayBeOrdered: text.may_be_ordered === "true",
      stopped: quotas.some((quota) => `, ${quota.text.stopped_views}, `.includes(`, ${id}, `)),
      activity: activity.get(id) ?? noFacts(),
      in: Object.fromEntries(DETAILS.map((detail, i) => [detail, details[i].get(id)])),
      series: before.get(id)?.series ?? new Series(),
    };
    relation.series.add(time, relation.activity.n);
    model.relations.set(id, relation);
  }

  const freshness = relationsOf("view").flatMap(({ activity }) => activity.n.freshness_p99 ?? []);
  if (restarted) model.series = new Series();
  model.series.add(time, {
    ...server.n,
    rows_in: total(relationsOf("stream", "table"), "rows_in"),
    rows_delivered: total(relationsOf("sink"), "rows_out"),
    freshness: freshness.length > 0 ? Math.max(...freshness) : null,
  });
  model.updated = new Date();
}

async function refresh() {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
  const { results, error } = await run(SQL, { maxRows: MAX_ROWS, signal: patience.signal });
  clearTimeout(timer);
  model.error = error;
  if (!error) absorb(results.map(factsOf));
  if (!error) model.state = "connected";
  else if (error.code === LOGIN_NEEDED) model.state = "signed out";
  else model.state = error.code === UNREACHABLE || error.code?.startsWith("57") ? "away" : "refused";
  redraw();
}

/** Ends when a login is needed. */
export async function watch() {
  for (;;) {
    const start = performance.now();
    await refresh();
    if (model.state === "signed out") return;
    await pause(Math.min(PATIENCE_MS, Math.max(PERIOD_MS, 2 * (performance.now() - start))));
  }
}
