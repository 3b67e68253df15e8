import { backfillProgress } from "../api/health.js";
import { h } from "../lib/dom.js";
import { addressOf, badge, link, meter } from "./basics.js";

/** @type {(concerns: import("../api/health.js").Concern[], named: boolean) => import("../lib/dom.js").Tree} */
export const concernList = (concerns, named) =>
  h(
    "ul.concerns",
    null,
    concerns.map(({ tone, label, text, relation, tab }) =>
      h(
        "li",
        null,
        badge(tone, label),
        named && relation && link(relation, tab),
        h("p", null, text),
        relation?.in.backfills && label.startsWith("filling") && meter(backfillProgress(relation), "Backfill"),
        relation && tab && h("a", { href: addressOf(relation.id, tab) }, "Show"),
      ),
    ),
  );
