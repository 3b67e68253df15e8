// The text of EXPLAIN as a tree.

import { h } from "../lib/dom.js";

const INDENT = 4;
const LONG_NOTE = 90;
const ARROW = /^( *)-> (.*)$/s;

/** @type {(lines: string[]) => import("../lib/dom.js").Tree} */
export function plan(lines) {
  /** @type {{depth: number, title: string, live: string, notes: string[]}[]} */
  const operators = [];
  for (const line of lines) {
    const arrow = ARROW.exec(line);
    const last = operators.at(-1);
    const text = line.trim();
    if (arrow || !last || !line.startsWith(" "))
      operators.push({
        depth: arrow ? Math.floor(arrow[1].length / INDENT) + 1 : 0,
        title: arrow?.[2] ?? text,
        live: "",
        notes: [],
      });
    else if (text.startsWith("live: ")) last.live = text.slice("live: ".length);
    else last.notes.push(text);
  }
  return h(
    "ol.plan",
    null,
    operators.map(({ depth, title, live, notes }) => {
      const [name] = /^\w*/.exec(title) ?? [""];
      return h(
        "li",
        { "aria-level": depth + 1 },
        h(
          "div.operator",
          { style: { marginLeft: `${Math.min(depth, 16) * 20}px` } },
          h("code", null, h("b", null, name), title.slice(name.length)),
          notes.map((note) =>
            note.length > LONG_NOTE ? h("details", null, h("summary", null, note)) : h("p", null, note),
          ),
        ),
        h(
          "div.figures",
          null,
          live
            .replace(/(?<![.\d])\d{4,}/g, (digits) => BigInt(digits).toLocaleString("en-US"))
            .split("; ")
            .map((figure) => h("span", null, figure)),
        ),
      );
    }),
  );
}
