// An answer that keeps itself up to date, by running a query again or by following a subscription.

import { redraw } from "../lib/dom.js";
import { qualified } from "../lib/sql_text.js";
import { UNREACHABLE, run, subscribe } from "./http.js";
import { Contents, Latest } from "./subscribed_rows.js";

/** @typedef {import("./answer.js").Answer} Answer */
/** @typedef {import("./answer.js").Column} Column */
/** @typedef {import("../lib/sql_text.js").Name} Name */

const WRITE_IN_READ_ONLY = "25006";
const TOO_FAR_BEHIND = "54000";
const SHUTTING_DOWN = "57P01";
const PERIOD_MS = 1000;
const REST_FACTOR = 5; // A query rests this many times as long as it ran.
const SHOW_EVERY_MS = 250;
const MAX_MESSAGES_PER_SECOND = 2000; // Few enough for a slow machine, which would otherwise fall ever further behind.

/** @type {(ms: number) => Promise<void>} Also waits for the tab to be shown. */
export async function pause(ms) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  if (document.hidden) await new Promise((resolve) => addEventListener("visibilitychange", resolve, { once: true }));
}

export class Feed {
  /** @type {Answer | null} */
  answer = null;
  /** @type {"running" | "polling" | "subscribed" | "sampling" | "ended"} */
  state = "running";
  /** @type {number | null} How long the last request took. */
  seconds = null;
  #ending = new AbortController();

  /** Cancels a statement that is running, and keeps the last answer. */
  stop() {
    this.#ending.abort();
    if (this.answer) this.state = "ended";
  }

  get #stopped() {
    return this.#ending.signal.aborted;
  }

  /** @param {Answer} answer @param {Feed["state"]} state */
  #show(answer, state) {
    if (this.#stopped && this.answer) return;
    this.answer = answer;
    this.state = this.#stopped ? "ended" : state;
    redraw();
  }

  /** @param {string} sql @param {import("./http.js").Options} options */
  async #run(sql, options) {
    const start = performance.now();
    const answer = await run(sql, { ...options, signal: this.#ending.signal });
    if (!this.#stopped) this.seconds = (performance.now() - start) / 1000;
    return answer;
  }

  /** @param {string} sql Any statements. They are never run again. */
  async once(sql) {
    this.#show(await this.#run(sql, { mayWrite: true }), "ended");
  }

  /**
   * Runs a lone query again and again, in read-only transactions. One that the server finds to write, such as
   * WITH ... INSERT, is run once instead.
   * @param {string} sql
   * @param {string[]} [params]
   */
  async poll(sql, params) {
    for (let first = true; !this.#stopped; first = false) {
      const answer = await this.#run(sql, { params, stopsEarly: true });
      const code = answer.error?.code;
      if (first && code === WRITE_IN_READ_ONLY) return this.once(sql);
      if (code && code !== UNREACHABLE && code !== SHUTTING_DOWN) return this.#show(answer, "ended");
      this.#show(code && this.answer ? this.answer : answer, "polling");
      await pause(Math.max(PERIOD_MS, REST_FACTOR * 1000 * (this.seconds ?? 0)));
    }
  }

  /** @param {Name} name A table or view. If it is too large or too busy for a browser, it is polled instead. */
  async follow(name) {
    while (!this.#stopped) {
      const ending = await this.#listen(name, true, new Contents(), "subscribed");
      if (ending === "flooded") return this.poll(`SELECT * FROM ${qualified(name)}`);
      if (ending === "failed") return;
      await pause(PERIOD_MS);
    }
  }

  /** @param {Name} name A stream. @param {boolean} snapshot Whether to start with the rows that it retains. */
  async tail(name, snapshot) {
    const latest = new Latest();
    /** @type {Feed["state"]} */
    let state = "subscribed";
    for (; !this.#stopped; snapshot = false, state = "sampling") {
      if ((await this.#listen(name, snapshot, latest, state)) === "failed") return;
      await pause(PERIOD_MS);
    }
  }

  /**
   * @param {Name} name
   * @param {boolean} snapshot
   * @param {Contents | Latest} rows
   * @param {Feed["state"]} state
   * @returns {Promise<"closed" | "flooded" | "failed">}
   */
  #listen(name, snapshot, rows, state) {
    return new Promise((resolve) => {
      const socket = subscribe(name, snapshot);
      /** @type {Answer["notices"]} */
      const notices = [];
      /** @type {Column[]} */
      let columns = [];
      let [messages, countedSince, changed, whole] = [0, performance.now(), true, false];

      const show = () => {
        changed = false;
        this.#show({ results: [{ columns, rows: rows.read(columns), omitted: 0 }], notices }, state);
      };
      // Epochs are folded in whole, so the table is always one that the relation had.
      const timer = setInterval(() => whole && changed && show(), SHOW_EVERY_MS);
      const end = (/** @type {"closed" | "flooded" | "failed"} */ ending) => {
        clearInterval(timer);
        this.#ending.signal.removeEventListener("abort", cancel);
        socket.onmessage = socket.onclose = null;
        socket.close();
        resolve(ending);
      };
      const cancel = () => {
        end("failed");
        this.#show({ results: [], notices }, "ended");
      };
      this.#ending.signal.addEventListener("abort", cancel);

      socket.onclose = () => end("closed");
      socket.onmessage = (/** @type {MessageEvent<string>} */ { data }) => {
        if (performance.now() - countedSince > 1000) [messages, countedSince] = [0, performance.now()];
        const change = /^\{"type":"change","epoch":\d+,"diff":(-?\d+),"row":/.exec(data);
        if (change) {
          const fits = rows.add(data.slice(change[0].length, -1), Number(change[1]));
          if (fits && (!whole || ++messages <= MAX_MESSAGES_PER_SECOND)) return;
          if (rows instanceof Latest) show();
          return end("flooded");
        }
        const { type, error, ...message } = JSON.parse(data);
        if (type === "columns") columns = message.columns;
        if (type === "notice") notices.push(message.notice);
        if (type === "progress") {
          rows.endEpoch();
          whole = changed = true;
        }
        if (type !== "error" || error.code === SHUTTING_DOWN) return;
        if (error.code === TOO_FAR_BEHIND) return end("flooded");
        this.#show({ results: [], notices, error }, "ended");
        end("failed");
      };
    });
  }
}
