import itertools
import threading

from selenium.webdriver.common.keys import Keys

from console.harness import ConsoleTest, until

SHOP = """
CREATE STREAM sales (shop INT, amount INT, ts TIMESTAMP, WATERMARK FOR ts AS ts);
CREATE TABLE shops (id INT PRIMARY KEY, city TEXT);
CREATE VIEW totals AS SELECT shop, sum(100 / amount) AS total FROM sales GROUP BY shop;
CREATE VIEW cities AS SELECT city, total FROM totals JOIN shops ON shop = id;
CREATE SINK archive FROM cities WITH (connector = 'file', path = '{folder}/archive');
INSERT INTO sales VALUES (1, 10, '2024-01-01 10:00');
"""

BOXES = """
return [...document.querySelectorAll('.node')].map((node) => {
  const { left, right, top, bottom } = node.getBoundingClientRect();
  return [node.title, { left, right, top, bottom }];
})"""


class Pages(ConsoleTest):
    def open_shop(self):
        self.sql(SHOP.format(folder=self.server.folder))
        return self.open()

    def assert_apart(self, boxes):
        for a, b in itertools.combinations(boxes.values(), 2):
            across = a["left"] < b["right"] and b["left"] < a["right"]
            down = a["top"] < b["bottom"] and b["top"] < a["bottom"]
            self.assertFalse(across and down, (a, b))

    def test_an_empty_server_offers_an_example_that_flows(self):
        browser = self.open()
        browser.see(".badge", "Healthy")
        browser.click(".empty button", "Start with an example")
        browser.click("#run")
        browser.see(".commands", "CREATE VIEW")
        browser.click("nav a", "Overview")
        browser.see_all(".node strong", ["orders", "sales"])
        browser.see(".edge.flows")
        until(lambda: browser.texts(".tile strong")[0], lambda t: t[0] in "123456789")

    def test_the_graph_runs_from_left_to_right_and_follows_the_catalog(self):
        browser = self.open_shop()
        browser.go("graph")
        browser.see("h1", "Graph")
        boxes = dict(browser.script(BOXES))
        self.assertEqual(len(browser.texts(".edge")), 4)
        for a, b in [*itertools.pairwise(["sales", "totals", "cities", "archive"])]:
            self.assertLess(boxes[a]["right"], boxes[b]["left"])
        self.assert_apart(boxes)
        self.sql("DROP SINK archive; DROP VIEW cities")
        browser.see_all(".node strong", ["sales", "shops", "totals"])
        browser.click(".node", "totals")
        browser.see("h1", "totals")

    def test_hundreds_of_relations_can_be_searched(self):
        self.sql("CREATE STREAM s (n INT)")
        self.sql("".join(f"CREATE VIEW v{i} AS SELECT n FROM s;" for i in range(200)))
        browser = self.open()
        browser.go("graph")
        browser.see(".heading", "201 relations")
        self.assert_apart(dict(browser.script(BOXES)))
        browser.type(".search input", "v123")
        browser.see_all(".node strong", ["s", "v123"])
        browser.go("relations")
        browser.click(".choices button", "Streams")
        browser.see_all(".listing a", ["s"])
        browser.type(".find", Keys.CONTROL, "k")
        browser.type(".finder input", "v19", Keys.DOWN, Keys.ENTER)
        browser.see("h1", "v190")

    def test_a_view_shows_its_watermark_rows_plan_errors_and_definition(self):
        browser = self.open_shop()
        browser.go("relations", "totals")
        browser.see(".facts div", "Stands at2024-01-01 10:00:00")
        browser.see(".facts div", "Waits forsales")
        browser.click(".tabs a", "Rows")
        browser.see_rows([["1", "10"]])
        self.sql("INSERT INTO sales VALUES (1, 20, '2024-01-01 10:01')")
        browser.see_rows([["1", "15"]])
        browser.click(".tabs a", "Plan")
        browser.see(".plan code", "Scan stream sales")
        figures = until(lambda: "".join(browser.texts(".plan .figures")))
        self.sql("INSERT INTO sales VALUES (7, 0, '2024-01-01 10:02')")
        until(lambda: "".join(browser.texts(".plan .figures")), figures.__ne__)
        browser.see(".heading .badge", "1 error")
        browser.click(".tabs a", "Errors")
        browser.see(".grid td", "division by zero")
        browser.click(".tabs a", "Definition")
        browser.see(".definition", "sum(100 / amount)")
        self.sql("DROP VIEW totals CASCADE")
        browser.see(".empty", "There is no relation")

    def test_a_view_shows_its_hottest_key(self):
        browser = self.open_shop()
        browser.go("relations", "totals")
        self.sql(
            "INSERT INTO sales SELECT 4711, 1, '2024-01-02'::timestamp"
            " FROM generate_series(1, 20000)"
        )
        browser.see(".keys code", "4711")

    def test_a_pattern_shows_its_partial_matches(self):
        self.sql(
            "CREATE STREAM s (k INT, n INT, ts TIMESTAMP, WATERMARK FOR ts AS ts);"
            "CREATE VIEW rise AS SELECT * FROM s MATCH_RECOGNIZE (PARTITION BY k"
            " ORDER BY ts MEASURES b.n AS n PATTERN (a b)"
            " DEFINE a AS n = 1, b AS n = 2);"
            "INSERT INTO s VALUES (4711, 1, '2024-01-01'), (2, 0, '2024-01-02')"
        )
        browser = self.open()
        browser.go("relations", "rise", "matches")
        browser.see(".grid td", "4711")

    def test_late_rows_dead_letters_and_sinks(self):
        browser = self.open_shop()
        self.sql("INSERT INTO sales VALUES (2, 5, '2023-01-01 00:00')")
        self.sql(
            "CREATE STREAM probes (n INT CHECK (n < 0))"
            " WITH (connector = 'datagen', rows = 3)"
        )
        browser.click("nav a", "Set aside")
        browser.see(".grid td", "probes")
        browser.click(".listing a", "sales")
        browser.see_rows([["2", "5", "2023-01-01T00:00:00"]])
        browser.go("relations", "probes", "dead")
        until(browser.rows, lambda rows: [row[1] for row in rows] == ["probes"] * 3)
        self.sql("ALTER SINK archive PAUSE")
        browser.go("")
        browser.click(".concerns a", "archive")
        browser.see(".facts div", "Statepaused")

    def test_a_backfill_shows_while_it_runs(self):
        self.sql("CREATE TABLE t AS SELECT n FROM generate_series(1, 9999) n")
        create = "CREATE VIEW v WITH (backfill_rate = 10) AS SELECT sum(n) FROM t"
        creation = threading.Thread(
            target=self.server.request, args=("POST", "/v1/sql", create)
        )
        creation.start()
        browser = self.open()
        browser.see(".concerns li:has(.meter)", "Backfill")
        self.sql("DROP VIEW v")
        creation.join()
        browser.see_all(".concerns li", [])

    def test_a_view_that_outgrows_its_quota_is_reported(self):
        self.sql(
            "CREATE STREAM s (n INT); CREATE USER ann QUOTA (state_bytes = '1MB');"
            "GRANT SELECT ON s TO ann; CREATE SCHEMA AUTHORIZATION ann;"
            "SET ROLE ann; CREATE VIEW v AS SELECT DISTINCT n FROM s"
        )
        self.sql("INSERT INTO s SELECT * FROM generate_series(1, 100000)")
        self.open().see(".concerns li", "stoppedann.v")

    def test_refused_writes_are_reported_with_their_cause(self):
        self.server.stop()
        self.server.flags = ["--disk-reserve", "1000000GB"]
        self.server.start()
        browser = self.open()
        browser.see(".concerns .badge.bad", "writes refused")
        browser.see(".concerns p", "disk")

    def test_it_says_when_the_server_is_away_and_goes_on_when_it_is_back(self):
        browser = self.open_shop()
        browser.go("relations", "totals", "rows")
        browser.see_rows([["1", "10"]])
        self.server.stop()
        browser.see(".away", "The server is not answering")
        self.server.start()
        self.sql("INSERT INTO sales VALUES (2, 50, '2024-01-01 10:01')")
        browser.see_rows([["1", "10"], ["2", "2"]])
        browser.see_all(".away", [])

    def test_pages_fit_a_phone_and_follow_its_dark_theme(self):
        browser = self.open_shop()
        browser.emulate(390, 800, theme="dark")
        browser.see("html[data-theme=dark]")
        for title, *path in [
            ("Overview", ""),
            ("Graph", "graph"),
            ("Relations", "relations"),
            ("totals", "relations", "totals"),
            ("SQL", "sql"),
            ("Set aside", "set-aside"),
        ]:
            browser.go(*path)
            browser.see("h1", title)
            widths = "return [...document.querySelectorAll('html, main')]"
            widths += ".map((element) => element.scrollWidth)"
            self.assertLessEqual(max(browser.script(widths)), 390, title)
        browser.click("[aria-label='Light or dark']")
        browser.see("html[data-theme=light]")
