import { hasToken, signIn } from "../api/http.js";
import { focus, h, redraw } from "../lib/dom.js";

/** @type {(enter: () => void) => import("../parts/basics.js").Page} */
export function signInPage(enter) {
  let problem = hasToken() ? "Your session has ended. Sign in again." : null;
  let busy = false;

  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const form = new FormData(/** @type {HTMLFormElement} */ (event.target));
    busy = true;
    problem = await signIn(String(form.get("user")), String(form.get("password")));
    busy = false;
    if (problem === null) enter();
    redraw();
  };
  const inClear = location.protocol === "http:" && !isSecureContext;
  return {
    view: () =>
      h(
        "main.sign-in",
        null,
        h(
          "form.card",
          { onsubmit },
          h("img", { src: "console/logo.svg", alt: "", width: 40, height: 40 }),
          h("h1", null, "Sign in to Freshet"),
          h("p.note", null, "Use the same role and password as in psql."),
          h(
            "label",
            null,
            "Role",
            h("input", {
              name: "user",
              required: true,
              autocomplete: "username",
              autocapitalize: "off",
              placeholder: "freshet",
              created: focus,
            }),
          ),
          h(
            "label",
            null,
            "Password",
            h("input", { name: "password", type: "password", required: true, autocomplete: "current-password" }),
          ),
          inClear &&
            h(
              "p.message.warn",
              null,
              "This connection is not encrypted, so others on the network can read the password.",
            ),
          problem && h("p.message.bad", { role: "alert" }, problem),
          h("button.button.primary", { disabled: busy }, "Sign in"),
        ),
      ),
  };
}
