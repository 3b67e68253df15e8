// Reading and writing SQL text: enough to colour it, to quote, and to tell what sort of statement it is.

/** @typedef {{kind: string, text: string, start: number}} Token */
/** @typedef {{schema?: string, name: string}} Name */

const KEYWORDS = new Set(
  `add advance after all alter analyze and any array as asc backup begin between by cascade case cast changes check
  checkpoint close column comment commit conflict constraint copy create cross current default define delete desc
  distinct do drop else emit end except exists explain false fetch filter final first following for from full function
  grant group having if ilike in index inner insert intersect interval into is join key last lateral left like limit
  match match_recognize materialized measures not null nulls of offset on one or order outer over partition past pattern
  pause per preceding primary range recursive rename replace reset resume returning revoke right role rollback row rows
  schema select set show sink skip stream subscribe subset table then to true truncate unbounded union unique update
  user using values view watermark when where window with within`.split(/\s+/),
);

// What is not closed runs to the end, as it does while it is being typed.
const TOKEN = new RegExp(
  [
    /(?<space>\s+)/,
    /(?<comment>--.*|\/\*[^]*?(?:\*\/|$))/,
    /(?<string>[eE]'(?:[^'\\]|\\[^]|'')*'?|'(?:[^']|'')*'?|(?<tag>\$(?:[A-Za-z_]\w*)?\$)[^]*?(?:\k<tag>|$))/,
    /(?<quoted>"(?:[^"]|"")*"?)/,
    /(?<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)/,
    /(?<word>[A-Za-z_\u0080-\uffff][\w$\u0080-\uffff]*)/,
    /(?<sign>[^])/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);

/** @type {(sql: string) => Token[]} */
export function tokenize(sql) {
  return Array.from(sql.matchAll(TOKEN), ({ 0: text, index = 0, groups = {} }) => {
    let kind = Object.keys(groups).find((name) => groups[name] !== undefined) ?? "sign";
    if (kind === "word" && KEYWORDS.has(text.toLowerCase())) kind = "keyword";
    else if (kind === "word" && sql[index + text.length] === "(") kind = "call";
    return { kind, text, start: index };
  });
}

/** @type {(name: string) => string} */
export const identifier = (name) => `"${name.replaceAll('"', '""')}"`;

/** @type {(name: Name) => string} */
export const qualified = ({ schema, name }) => (schema ? `${identifier(schema)}.` : "") + identifier(name);

/** @type {(token: Token) => string} */
const spelling = ({ kind, text }) =>
  kind === "quoted" ? text.slice(1, -1).replaceAll('""', '"') : text.replace(/[A-Z]/g, (c) => c.toLowerCase());

/** @type {(sql: string) => Token[]} The tokens of a lone statement, and none for a script. */
function loneStatement(sql) {
  const tokens = tokenize(sql).filter(({ kind }) => kind !== "space" && kind !== "comment");
  while (tokens.at(-1)?.text === ";") tokens.pop();
  return tokens.some(({ text }) => text === ";") ? [] : tokens;
}

/** @type {(sql: string) => boolean} Whether it looks fit to run again. Only the server knows if it writes. */
export function isQuery(sql) {
  const words = loneStatement(sql).map(spelling);
  const actsOnSessions = words.includes("pg_cancel_backend") || words.includes("pg_terminate_backend");
  return ["select", "with", "table", "values", "show", "explain", "("].includes(words[0]) && !actsOnSessions;
}

/** @type {(sql: string, ...openings: string[]) => Name | null} The name, if the SQL is an opening and a name alone. */
export function nameAfter(sql, ...openings) {
  const tokens = loneStatement(sql);
  for (const words of openings.map((opening) => opening.split(" "))) {
    if (!words.every((word, i) => tokens[i]?.text.toLowerCase() === word)) continue;
    const rest = tokens.slice(words.length);
    const shape = rest.map(({ kind, text }) => (/^(word|keyword|quoted)$/.test(kind) ? "name" : text)).join("");
    if (shape === "name") return { name: spelling(rest[0]) };
    if (shape === "name.name") return { schema: spelling(rest[0]), name: spelling(rest[2]) };
  }
  return null;
}

/** @type {(sql: string) => boolean} */
export const mayHoldSecret = (sql) =>
  /password|secret|token|credential|connector|\.key|header\.|:\/\/|\bdsn\b/i.test(sql);
