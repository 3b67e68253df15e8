// The frame around all pages, and which page the address names.

import { clearHistory } from "./api/history.js";
import { forgetToken, hasToken, signOut } from "./api/http.js";
import { model, watch } from "./api/model.js";
import { h, mount, redraw } from "./lib/dom.js";
import { graphPage } from "./pages/graph.js";
import { overviewPage } from "./pages/overview.js";
import { relationPage } from "./pages/relation.js";
import { relationsPage } from "./pages/relations.js";
import { setAsidePage } from "./pages/set_aside.js";
import { signInPage } from "./pages/sign_in.js";
import { sqlPage } from "./pages/sql.js";
import { iconButton } from "./parts/basics.js";
import { Finder } from "./parts/finder.js";
import { icon } from "./parts/icons.js";

/** @typedef {import("./parts/basics.js").Page} Page */

const SECTIONS = [
  { path: "", title: "Overview", symbol: "overview", open: overviewPage },
  { path: "graph", title: "Graph", symbol: "graph", open: graphPage },
  { path: "relations", title: "Relations", symbol: "relations", open: relationsPage },
  { path: "sql", title: "SQL", symbol: "sql", open: sqlPage },
  { path: "set-aside", title: "Set aside", symbol: "aside", open: setAsidePage },
];
const THEME = "freshet.theme";

const finder = new Finder();
let section = SECTIONS[0];
/** @type {Page | null} */
let page = null;
/** @type {Page | null} */
let gate = null;

/** @type {(part: string) => string} */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** @returns {Page} */
function openPage() {
  const [, path, id, tab = ""] = location.hash.split("/").map(decode);
  section = SECTIONS.find((candidate) => candidate.path === path) ?? SECTIONS[0];
  const isRelation = path === "relations" && id;
  document.title = `${isRelation ? id : section.title} · Freshet`;
  return isRelation ? relationPage(id, tab) : section.open();
}

function closePage() {
  page?.stop?.();
  page = null;
  redraw();
}

/** @param {string | null} theme Null to follow the system. */
function setTheme(theme) {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  if (theme === null || theme === system) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, theme);
  document.documentElement.dataset.theme = theme ?? system;
}

// Each change of role loads the page anew, so that nothing of the last one stays in memory.
async function leave() {
  clearHistory();
  await signOut();
  location.reload();
}

function sidebar() {
  const toggleTheme = () => setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  const item = (/** @type {typeof section} */ each) =>
    h(
      "a",
      { href: `#/${each.path}`, title: each.title, "aria-current": each === section && "page" },
      icon(each.symbol),
      h("span", null, each.title),
    );
  return h(
    "aside.sidebar",
    null,
    h(
      "a.brand",
      { href: "#/" },
      h("img", { src: "console/logo.svg", alt: "", width: 26, height: 26 }),
      h("span", null, "Freshet"),
    ),
    h(
      "button.find",
      { "aria-label": "Find", onclick: () => finder.open() },
      icon("search"),
      h("span", null, "Find"),
      h("kbd", null, "Ctrl K"),
    ),
    h("nav", { "aria-label": "Pages" }, SECTIONS.map(item)),
    h(
      "footer",
      null,
      h(
        "div.who",
        { class: model.state === "connected" && "connected" },
        h("strong", null, model.server.text.role),
        h("small", null, location.host),
      ),
      iconButton("theme", "Light or dark", toggleTheme),
      hasToken() && iconButton("out", "Sign out", leave),
    ),
  );
}

function notice() {
  if (model.state !== "away" && model.state !== "refused") return null;
  const cause = model.state === "away" ? "The server is not answering." : `The server says: ${model.error?.message}.`;
  const age = model.updated && `What you see is from ${model.updated.toLocaleTimeString()}.`;
  return h(
    "div.away",
    { role: "alert" },
    icon("alert"),
    h("p", null, h("strong", null, cause), " ", [model.error?.hint, age, "Trying again…"].filter(Boolean).join(" ")),
  );
}

function view() {
  if (gate) return gate.view();
  if (!model.updated) return notice();
  page ??= openPage();
  return h(
    "div.shell",
    { class: model.state !== "connected" && "stale" },
    sidebar(),
    h("div.content", null, notice(), h("main", { key: page }, page.view())),
    finder.view(),
  );
}

addEventListener("hashchange", closePage);
addEventListener("keydown", (event) => {
  if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  finder.open();
  redraw();
});
matchMedia("(prefers-color-scheme: dark)").onchange = () => setTheme(localStorage.getItem(THEME));
setTheme(localStorage.getItem(THEME));
mount(/** @type {Element} */ (document.getElementById("root")), view);

watch().then(() => {
  closePage();
  gate = signInPage(() => location.reload());
  forgetToken();
});
