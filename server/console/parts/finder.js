// Ctrl+K: goes to a relation by a part of its name.

import { relationsOf } from "../api/model.js";
import { h, valueOf } from "../lib/dom.js";
import { addressOf, kindMark } from "./basics.js";

const MAX_SHOWN = 10;

export class Finder {
  #open = false;
  #text = "";
  #index = 0;

  open() {
    [this.#open, this.#text, this.#index] = [true, "", 0];
  }

  /** @returns {import("../lib/dom.js").Child} */
  view() {
    if (!this.#open) return null;
    const place = (/** @type {{id: string}} */ { id }) => id.toLowerCase().indexOf(this.#text.toLowerCase());
    const found = relationsOf()
      .filter((r) => place(r) >= 0)
      .sort((a, b) => place(a) - place(b))
      .slice(0, MAX_SHOWN);
    const close = () => (this.#open = false);
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (found.length === 0 || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
      event.preventDefault();
      const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key] ?? 0;
      this.#index = (this.#index + step) % found.length;
      if (event.key !== "Enter") return;
      location.hash = addressOf(found[this.#index].id);
      close();
    };
    const oninput = (/** @type {Event} */ event) => ([this.#text, this.#index] = [valueOf(event), 0]);
    const onclick = (/** @type {Event} */ { target }) => target instanceof HTMLInputElement || close();
    return h(
      "dialog.finder",
      { created: (/** @type {HTMLDialogElement} */ dialog) => dialog.showModal(), onclose: close, onclick },
      h("input", {
        placeholder: "Go to a stream, table, view or sink",
        "aria-label": "Name",
        value: this.#text,
        oninput,
        onkeydown,
      }),
      found.map(({ id, kind }, i) =>
        h(
          "a.relation",
          { href: addressOf(id), "aria-current": i === this.#index && "true" },
          kindMark(kind),
          h("span", null, id),
          h("small", null, kind),
        ),
      ),
      found.length === 0 && h("p.note", null, "Nothing has such a name."),
    );
  }
}
