// Requests to the server. A password is traded for a token at once, and only the token is kept, for this tab alone.

import { AnswerReader } from "./answer.js";

/** @typedef {import("./answer.js").Answer} Answer */

export const MAX_ROWS = 1000;
export const UNREACHABLE = "08006";
export const LOGIN_NEEDED = "28P01";

const NO_PASSWORDS = "55000";
const TOKEN = "freshet.token";

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const forgetToken = () => sessionStorage.removeItem(TOKEN);

/** @type {(path: string, init: RequestInit) => Promise<Response>} */
function request(path, init) {
  /** @type {HeadersInit} */
  const headers = hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {};
  // Without credentials of its own, the browser shows no password dialog on a 401.
  return fetch(path, { method: "POST", headers, credentials: "omit", ...init });
}

/** @type {(user: string, password: string) => Promise<string | null>} Gives the reason if it fails. */
export async function signIn(user, password) {
  const pair = Array.from(new TextEncoder().encode(`${user}:${password}`), (byte) => String.fromCharCode(byte));
  try {
    const response = await request("v1/token", { headers: { Authorization: `Basic ${btoa(pair.join(""))}` } });
    const { token, error } = await response.json();
    if (error?.code === NO_PASSWORDS) return null;
    if (error) return error.code === LOGIN_NEEDED ? "Wrong role or password." : error.message;
    sessionStorage.setItem(TOKEN, token);
    return null;
  } catch {
    return "The server cannot be reached.";
  }
}

export async function signOut() {
  const ending = request("v1/token", { method: "DELETE", keepalive: true });
  forgetToken();
  await ending.catch(() => {});
}

/**
 * @typedef {object} Options
 * @property {string[]} [params]
 * @property {AbortSignal} [signal] Cancels the statement.
 * @property {number} [maxRows]
 * @property {boolean} [mayWrite] Without it, the server refuses writes.
 * @property {boolean} [stopsEarly] Cancels a lone query once it has given too many rows.
 */

/** @type {(sql: string, options?: Options) => Promise<Answer>} Never throws: each failure is the answer's error. */
export async function run(sql, { params, signal, maxRows = MAX_ROWS, mayWrite = false, stopsEarly = false } = {}) {
  const query = `application_name=console${mayWrite ? "" : "&default_transaction_read_only=on"}`;
  try {
    const response = await request(`v1/sql?${query}`, { body: JSON.stringify({ sql, params }), signal });
    const pieces = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
    const reader = new AnswerReader(maxRows);
    for (let piece; !(piece = await pieces.read()).done;) {
      reader.take(piece.value);
      if (stopsEarly && reader.canStop) await pieces.cancel();
    }
    return reader.finish();
  } catch {
    const hint = mayWrite ? "A write may have committed all the same. Check before you run it again." : undefined;
    const error = signal?.aborted
      ? { code: "57014", message: "The statement was cancelled.", hint }
      : { code: UNREACHABLE, message: "The server cannot be reached.", hint };
    return { results: [], notices: [], error };
  }
}

/** @type {(name: import("../lib/sql_text.js").Name, snapshot: boolean) => WebSocket} */
export function subscribe({ schema, name }, snapshot) {
  const escape = (/** @type {string} */ part) => encodeURIComponent(part).replaceAll(".", "%2E");
  const path = (schema ? `${escape(schema)}.` : "") + escape(name);
  const url = new URL(`v1/subscribe/${path}?progress=true&snapshot=${snapshot}`, document.baseURI);
  url.protocol = url.protocol.replace("http", "ws");
  return new WebSocket(url, hasToken() ? ["freshet", `bearer.${sessionStorage.getItem(TOKEN)}`] : ["freshet"]);
}
