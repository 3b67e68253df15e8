// A text area that is transparent but for its caret, over a coloured copy of its text.

import { h, valueOf } from "../lib/dom.js";
import { coloured } from "./basics.js";

export class Editor {
  text = "";
  /** The index of the character that an error points at, or -1. */
  fault = -1;
  /** @type {HTMLTextAreaElement | null} */
  #area = null;
  #drawn = { text: "", fault: -1, tree: h("pre") };

  /** @returns {{sql: string, start: number}} The selection, or else everything. */
  chosen() {
    const { selectionStart: start = 0, selectionEnd: end = 0 } = this.#area ?? {};
    return start < end ? { sql: this.text.slice(start, end), start } : { sql: this.text, start: 0 };
  }

  /** @param {string} text */
  replace(text) {
    this.text = text;
    this.fault = -1;
    this.#area?.focus();
  }

  goToFault() {
    this.#area?.setSelectionRange(this.fault, this.fault);
    this.#area?.focus();
  }

  /** @returns {string} */
  placeOfFault() {
    const lines = this.text.slice(0, this.fault).split("\n");
    return `line ${lines.length}, column ${[...lines[lines.length - 1]].length + 1}`;
  }

  /** @returns {import("../lib/dom.js").Tree} */
  view() {
    const { text, fault } = this;
    if (text !== this.#drawn.text || fault !== this.#drawn.fault) {
      // The blank takes the mark of an error at the very end, and gives an empty last line its height.
      this.#drawn = { text, fault, tree: h("pre", { "aria-hidden": "true" }, coloured(`${text} `, fault)) };
    }
    const area = h("textarea", {
      "aria-label": "SQL",
      placeholder: "SELECT * FROM freshet.activity",
      spellcheck: "false",
      autocapitalize: "off",
      wrap: "off",
      value: text,
      oninput: (/** @type {Event} */ event) => this.replace(valueOf(event)),
      created: (/** @type {HTMLTextAreaElement} */ element) => (this.#area = element).focus(),
    });
    const numbers = text.split("\n").map((_, i) => i + 1);
    return h(
      "div.editor",
      null,
      h("pre.gutter", { "aria-hidden": "true" }, numbers.join("\n")),
      h("div.text", null, this.#drawn.tree, area),
    );
  }
}
