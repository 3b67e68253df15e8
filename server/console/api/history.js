// The statements that a role has run in this browser, the latest first.

import { mayHoldSecret } from "../lib/sql_text.js";
import { model } from "./model.js";

const MAX_ENTRIES = 50;
const MAX_LENGTH = 20_000;

const key = () => `freshet.history.${model.server.text.role}`;

/** @returns {string[]} */
export function readHistory() {
  try {
    return JSON.parse(localStorage.getItem(key()) ?? "[]").map(String);
  } catch {
    return [];
  }
}

/** @param {string} sql */
export function remember(sql) {
  if (sql.length > MAX_LENGTH || mayHoldSecret(sql)) return;
  const entries = [sql, ...readHistory().filter((entry) => entry !== sql)].slice(0, MAX_ENTRIES);
  try {
    localStorage.setItem(key(), JSON.stringify(entries));
  } catch {
    // A browser's full storage must not keep the statement from running.
  }
}

export const clearHistory = () => localStorage.removeItem(key());
