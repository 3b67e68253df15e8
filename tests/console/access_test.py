import http.server
import json
import threading

from selenium.webdriver.common.keys import Keys

from console.harness import ConsoleTest, until

MARKUP = "<img class=planted src=x onerror=alert(1)>\"'; --/.%#?"

# What a page of another origin can try: a write, a subscription, a script, a frame.
FROM_ELSEWHERE = """
const [url, done] = arguments;
const outcome = (target, success) => new Promise((resolve) => {
  target.addEventListener(success, () => resolve(success));
  target.addEventListener("error", () => resolve("error"));
});
const add = (tag, src) =>
  document.body.appendChild(Object.assign(document.createElement(tag), { src }));
const body = "INSERT INTO t VALUES (1)";
Promise.all([
  fetch(`${url}/v1/sql`, { method: "POST", mode: "no-cors", body }).then(() => "sent"),
  outcome(new WebSocket(`${url.replace("http", "ws")}/v1/subscribe/t`), "open"),
  outcome(add("img", `${url}/console/logo.svg`), "load"),
  outcome(add("iframe", url), "load"),
]).then(done);
"""


class BlankPage(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<body>")

    def log_message(self, *_):
        pass


class Access(ConsoleTest):
    def set_passwords(self):
        self.sql(
            "ALTER ROLE freshet PASSWORD 'root';"
            "CREATE USER ann PASSWORD 'sécret:🌊'; CREATE SCHEMA AUTHORIZATION ann;"
            "CREATE SCHEMA hidden; CREATE TABLE hidden.salaries (n INT);"
            "CREATE TABLE listed (n INT);"
            "SET ROLE ann; CREATE TABLE notes (n INT); INSERT INTO notes VALUES (7)"
        )
        self.server.login = "freshet:root"

    def sign_in(self, user, password):
        self.browser.type("[name=user]", user)
        self.browser.script("document.querySelector('[name=password]').select()")
        self.browser.driver.execute_cdp_cmd("Input.insertText", {"text": password})
        self.browser.driver.switch_to.active_element.send_keys(Keys.ENTER)

    def status_with(self, token, method="POST", path="/v1/sql"):
        body = "SELECT 1" if path == "/v1/sql" else None
        return self.server.request(method, path, body, Authorization=f"Bearer {token}")[
            0
        ]

    def new_token(self):
        return json.loads(self.server.request("POST", "/v1/token")[2])["token"]

    def test_a_role_signs_in_sees_only_its_own_and_signs_out(self):
        browser = self.open()
        self.set_passwords()
        self.sign_in("ann", "wrong")
        browser.see("[role=alert]", "Wrong role or password")
        self.sign_in("ann", "sécret:🌊")
        browser.see_all(".node strong", ["ann.notes"])
        browser.go("relations")
        browser.see_all(".listing a", ["ann.notes", "listed"])
        browser.go("relations", "listed", "rows")
        browser.see(".message", "42501")
        browser.run("TABLE notes")
        browser.see_rows([["7"]])
        browser.see(".live[data-state=subscribed]")

        kept = browser.script("return [{...sessionStorage}, {...localStorage}]")
        self.assertEqual(list(kept[0]), ["freshet.token"])
        self.assertEqual(kept[1], {"freshet.history.ann": '["TABLE notes"]'})
        token = kept[0]["freshet.token"]
        self.assertEqual(self.status_with(token), 200)
        browser.click("[aria-label='Sign out']")
        browser.see("h1", "Sign in")
        self.assertEqual(self.status_with(token), 401)
        self.assertEqual(browser.script("return localStorage.length"), 0)

    def test_a_new_password_ends_the_session(self):
        self.set_passwords()
        browser = self.open()
        self.sign_in("ann", "sécret:🌊")
        browser.see("h1", "Overview")
        self.sql("ALTER ROLE ann PASSWORD 'other'")
        browser.see("[role=alert]", "Your session has ended")

    def test_tokens_need_a_password_and_are_bounded(self):
        self.assertIn('"55000"', self.server.request("POST", "/v1/token")[2])
        self.assertEqual(self.status_with("0" * 64), 401)
        self.set_passwords()
        tokens = [self.new_token() for _ in range(101)]
        self.assertEqual([self.status_with(t) for t in tokens[:2]], [401, 200])
        self.assertEqual(self.status_with(tokens[1], path="/v1/token"), 401)

        self.server.login = "ann:sécret:🌊"
        token = self.new_token()
        self.server.login = "freshet:root"
        self.assertEqual(self.status_with(token), 200)
        self.sql("ALTER ROLE ann NOLOGIN")
        self.assertEqual(self.status_with(token), 403)

    def test_a_page_of_another_origin_gets_nowhere(self):
        self.sql("CREATE TABLE t (n INT)")
        other = http.server.ThreadingHTTPServer(("127.0.0.1", 0), BlankPage)
        threading.Thread(target=other.serve_forever, args=(0.05,)).start()
        self.addCleanup(other.server_close)
        self.addCleanup(other.shutdown)
        driver = self.browser.driver
        driver.get(f"http://127.0.0.1:{other.server_port}")
        outcomes = driver.execute_async_script(FROM_ELSEWHERE, self.server.url)
        self.assertEqual(outcomes, ["sent", "error", "error", "load"])
        self.assertEqual(self.sql("SELECT count(*) FROM t"), [[0]])
        driver.switch_to.frame(0)
        self.assertEqual(self.browser.texts("#root"), [])
        driver.switch_to.default_content()
        self.assertIn("frame-ancestors", "".join(self.browser.faults()))

    def test_the_server_gives_only_the_files_and_only_to_its_own_origin(self):
        request = self.server.request
        self.assertEqual(request("GET", "/console/main.js")[0], 200)
        self.assertEqual(request("GET", "/console/../CMakeLists.txt")[0], 404)
        self.assertEqual(request("GET", "/", Origin="http://other.example")[0], 403)
        self.assertEqual(
            request("POST", "/v1/sql", "SELECT 1", Host="a.example")[0], 403
        )

    def test_the_browser_is_forbidden_to_parse_markup(self):
        browser = self.open()
        attempt = "try { document.body.innerHTML = '' } catch (e) { return e.name }"
        self.assertEqual(browser.script(attempt), "TypeError")
        until(browser.faults)

    def test_markup_in_names_and_values_is_text(self):
        name = '"' + MARKUP.replace('"', '""') + '"'
        value = "'" + MARKUP.replace("'", "''") + "'"
        self.sql(
            f"CREATE SCHEMA {name};"
            f"CREATE STREAM {name} ({name} TEXT, ts TIMESTAMP, WATERMARK FOR ts AS ts);"
            f"CREATE VIEW {name}.{name} AS"
            f" SELECT {name}, count(*) FROM {name} GROUP BY {name};"
            f"CREATE VIEW failing AS SELECT {name}::int AS n FROM {name};"
            f"INSERT INTO {name} VALUES ({value}, '2024-01-02')"
        )
        self.sql(f"INSERT INTO {name} VALUES ({value}, '2024-01-01')")
        view = f"{MARKUP}.{MARKUP}"
        browser = self.open()

        def see_as_text(selector, text=MARKUP):
            browser.see(selector, text)
            self.assertEqual(browser.texts(".planted"), [])

        see_as_text(".node strong", view)
        for selector, *path in [
            (".listing a", "relations"),
            (".facts a", "relations", view),
            (".grid th", "relations", view, "rows"),
            (".plan code", "relations", view, "plan"),
            (".definition", "relations", view, "definition"),
            (".grid td", "relations", MARKUP, "late"),
            (".empty strong", "relations", MARKUP + " is missing"),
            (".grid td", "set-aside"),
        ]:
            browser.go(*path)
            see_as_text(selector, MARKUP[:40])
        browser.go("relations", view)
        browser.click(".heading button", "Query")
        browser.click("#run")
        browser.see_rows([[MARKUP, "1"]])
        browser.click(".choices button", "Chart")
        see_as_text(".bars span")
        browser.run(f"SELECT {value}::int")
        see_as_text(".message")
        see_as_text(".history", MARKUP[:40])
