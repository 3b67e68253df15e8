from selenium.webdriver.common.keys import Keys

from console.harness import ConsoleTest, until

ENDLESS = "SELECT count(*) FROM generate_series(1, 1e15::bigint) n WHERE n % 7 = 8"
RUNNING = (
    "SELECT count(*) FROM pg_stat_activity"
    " WHERE state = 'active' AND query LIKE 'SELECT count(*) FROM generate%'"
)


class Editor(ConsoleTest):
    def test_values_are_exact_whether_fetched_or_pushed(self):
        values = [
            "9223372036854775807",
            "12345678901234567890.123456789010",
            'a "]},[{:\\',
            "[9007199254740993,1]",
            '"text"',
            "NULL",
        ]
        self.sql(
            'CREATE TABLE t (a BIGINT, b NUMERIC, "c:,""" TEXT,'
            " d BIGINT[], e JSONB, f INT);"
            f"INSERT INTO t VALUES ({values[0]}, {values[1]}, '{values[2]}',"
            f" ARRAY{values[3]}, '{values[4]}', NULL)"
        )
        browser = self.open()
        for sql, state in [("TABLE t", "subscribed"), ("TABLE t LIMIT 1", "polling")]:
            browser.run(sql)
            browser.see(f".live[data-state={state}]")
            browser.see_rows([values])

    def test_a_query_stays_live_as_a_table_or_a_chart_until_it_is_stopped(self):
        self.sql("CREATE TABLE t (k TEXT, n INT); INSERT INTO t VALUES ('a', 1)")
        browser = self.open()
        browser.run("SELECT k, sum(n) FROM t GROUP BY k ORDER BY k DESC")
        browser.see_rows([["a", "1"]])
        self.sql("INSERT INTO t VALUES ('a', 2), ('b', 4)")
        browser.see_rows([["b", "4"], ["a", "3"]])
        browser.click(".choices button", "Chart")
        browser.see_all(".bars b", ["4", "3"])
        browser.run("SELECT n, n * n AS square FROM t")
        browser.see_all("circle", [f"{n}\nsquare: {n * n}" for n in (1, 2, 4)])
        browser.click("#stop")
        browser.see_all(".live", [])

    def test_a_view_keeps_its_own_order(self):
        self.sql(
            "CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2);"
            "CREATE VIEW v AS SELECT n FROM t ORDER BY n DESC"
        )
        browser = self.open()
        browser.run("SELECT * FROM v")
        browser.see_rows([["2"], ["1"]])

    def test_a_stream_is_followed_with_the_newest_row_first(self):
        self.sql("CREATE STREAM s (n INT); INSERT INTO s VALUES (1)")
        browser = self.open()
        browser.run("subscribe to S; -- all of it")
        browser.see_rows([["1"]])
        self.sql("INSERT INTO s VALUES (3), (2)")
        browser.see_rows([["2"], ["3"], ["1"]])
        browser.run("SUBSCRIBE missing")
        browser.see(".message", "42P01")

    def test_a_statement_that_writes_runs_once(self):
        self.sql("CREATE TABLE t (n INT)")
        browser = self.open()
        for n, sql in enumerate(
            [
                "INSERT INTO t VALUES (0) RETURNING n",
                "WITH w AS (SELECT 1) INSERT INTO t TABLE w RETURNING n",
                "SELECT 0; INSERT INTO t VALUES (2); SELECT 2",
            ]
        ):
            browser.run(sql)
            browser.see_rows([[str(n)]])
            self.assertEqual(browser.texts(".live, #stop"), [])
        self.assertEqual(self.sql("SELECT n FROM t ORDER BY n"), [[0], [1], [2]])

    def test_big_results_are_cut_but_a_write_is_completed(self):
        self.sql("CREATE TABLE t (n INT)")
        browser = self.open()
        browser.run(
            "SELECT n, repeat('x', 999) FROM generate_series(1, 1e15::bigint) n"
        )
        browser.see(".summary", "The first 1,000 rows of more")
        self.assertLess(len(browser.rows()), 100)
        browser.script("document.querySelector('.grid').scrollTop = 1e6")
        until(lambda: browser.rows()[-1][0], "1000".__eq__)
        browser.run("INSERT INTO t SELECT * FROM generate_series(1, 50000) RETURNING n")
        browser.see(".summary", "The first 1,000 of 50,000 rows")
        self.assertEqual(self.sql("SELECT count(*) FROM t"), [[50000]])
        browser.run("SUBSCRIBE t")
        browser.see(".live[data-state=polling]")

    def test_an_error_points_at_its_place(self):
        browser = self.open()
        browser.run("SELECT '🌊🌊🌊🌊🌊',\n  '🌊', nope")
        browser.see(".message", '"nope" does not exist')
        browser.see_all(".editor mark", ["nope"])
        browser.see(".place", "line 2, column 8")
        browser.run("DROP TABLE IF EXISTS nope")
        browser.see(".message.info", "skipping")
        browser.see_all(".editor mark", [])
        browser.see_all(".editor .sql-keyword", ["DROP", "TABLE", "IF", "EXISTS"])

    def test_cancel_ends_the_statement_on_the_server(self):
        browser = self.open()
        browser.run(ENDLESS)
        until(lambda: self.sql(RUNNING), [[1]].__eq__)
        browser.click("#stop", "Cancel")
        browser.see(".message", "cancelled")
        until(lambda: self.sql(RUNNING), [[0]].__eq__)

    def test_history_outlasts_the_page_and_keeps_no_secret(self):
        browser = self.open()
        browser.run("SELECT 'my password'")
        browser.see_rows([["my password"]])
        browser.type("textarea", "SELECT 42", Keys.CONTROL, Keys.ENTER)
        browser.see_rows([["42"]])
        browser.driver.refresh()
        browser.see_all(".history li", ["SELECT 42"])
        browser.click(".history button")
        browser.click("#run")
        browser.see_rows([["42"]])
