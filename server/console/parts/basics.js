// The small pieces that pages are made of.

import { concernsOf } from "../api/health.js";
import { h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { tokenize } from "../lib/sql_text.js";
import { icon } from "./icons.js";

/** @typedef {import("../lib/dom.js").Child} Child */
/** @typedef {import("../lib/dom.js").Tree} Tree */
/** @typedef {import("../api/model.js").Relation} Relation */
/** @typedef {{view: () => Child, stop?: () => void}} Page */

/** @type {(id: string, tab?: string) => string} */
export const addressOf = (id, tab) => `#/relations/${encodeURIComponent(id)}${tab ? `/${tab}` : ""}`;

/** @type {(kind: string) => Tree} */
export const kindMark = (kind) => h("span.kind", { class: kind, title: capital(kind) }, icon(kind));

/** @type {(relation: Relation, tab?: string) => Tree} */
export const link = ({ id, kind }, tab) =>
  h("a.relation", { href: addressOf(id, tab) }, kindMark(kind), h("span", null, id));

/** @type {(tone: string, text: string) => Tree} */
export const badge = (tone, text) => h("span.badge", { class: tone }, text);

/** @type {(relation: Relation) => Child} */
export const worstBadge = (relation) =>
  concernsOf(relation)
    .slice(0, 1)
    .map(({ tone, label }) => badge(tone, label));

/** @type {(title: Child, ...rest: Child[]) => Tree} */
export const heading = (title, ...rest) => h("header.heading", null, h("h1", null, title), rest);

/** @type {(title: Child, aside: Child, ...body: Child[]) => Tree} */
export const card = (title, aside, ...body) =>
  h("section.card", null, h("header", null, h("h2", null, title), h("div.aside", null, aside)), body);

/** @type {(symbol: string, title: string, ...advice: Child[]) => Tree} */
export const empty = (symbol, title, ...advice) =>
  h(
    "div.empty",
    null,
    icon(symbol),
    h("strong", null, title),
    advice.map((line) => h("p", null, line)),
  );

/** @type {(pairs: [string, Child][]) => Tree} */
export const facts = (pairs) =>
  h(
    "dl.facts",
    null,
    pairs.map(([term, value]) => h("div", null, h("dt", null, term), h("dd", null, value))),
  );

/** @type {(share: number, label: string) => Tree} */
export const meter = (share, label) =>
  h(
    "span.meter",
    { role: "progressbar", "aria-label": label, "aria-valuenow": Math.round(share * 100) },
    h("span", { style: { width: `${Math.min(1, share) * 100}%` } }),
  );

/** @type {(label: string, options: string[], chosen: string, choose: (option: string) => void) => Tree} */
export const choices = (label, options, chosen, choose) =>
  h(
    "div.choices",
    { role: "group", "aria-label": label },
    options.map((option) =>
      h("button", { "aria-pressed": String(option === chosen), onclick: () => choose(option) }, option),
    ),
  );

/** @type {(symbol: string, label: string, onclick: () => void) => Tree} */
export const iconButton = (symbol, label, onclick) =>
  h("button.plain", { title: label, "aria-label": label, onclick }, icon(symbol));

/** @type {(label: string, value: string, change: (value: string) => void) => Tree} */
export function searchBox(label, value, change) {
  const oninput = (/** @type {Event} */ event) => change(/** @type {HTMLInputElement} */ (event.target).value);
  return h(
    "label.search",
    null,
    icon("search"),
    h("input", { type: "search", placeholder: label, "aria-label": label, value, oninput }),
  );
}

/** @type {(message: import("../api/answer.js").Message, ...more: Child[]) => Tree} An error or a notice. */
export function message({ severity, code, message: text, detail, hint, context }, ...more) {
  const tone = severity === undefined ? "bad" : severity === "WARNING" ? "warn" : "info";
  return h(
    "div.message",
    { class: tone, role: tone === "bad" ? "alert" : null },
    h(
      "p",
      null,
      h("strong", null, capital((severity ?? "error").toLowerCase())),
      " ",
      text,
      tone === "bad" && h("code", null, code),
    ),
    [detail, context, hint].map((line) => line && h("p.more", null, line)),
    more,
  );
}

const MAX_COLOURED = 50_000;

/** @type {(sql: string, fault?: number) => Child} `fault` is the index of a character whose token is marked. */
export function coloured(sql, fault = -1) {
  if (sql.length > MAX_COLOURED) return sql;
  return tokenize(sql).map(({ kind, text, start }) => {
    const marked = start <= fault && fault < start + text.length;
    return h(marked ? "mark" : "span", { class: `sql-${kind}` }, text);
  });
}
