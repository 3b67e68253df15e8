// GET /metrics. sql-tests/monitoring has more of the figures themselves.

#include <regex>
#include <sstream>

#include "tests/http/fixture.h"
#include "tests/support/kafka_test.h"

namespace freshet::testing {
namespace {

/// The value of each series, by its name and labels as they are written.
std::map<std::string, double> series_of(const std::string& text) {
  std::map<std::string, double> series;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('#')) continue;
    const size_t space = line.rfind(' ');
    EXPECT_TRUE(series.emplace(line.substr(0, space), std::stod(line.substr(space))).second) << "twice: " << line;
  }
  return series;
}

std::string of(std::string_view metric, std::string_view name, std::string_view kind) {
  return fmt::format(R"(freshet_{}{{schema="public",name="{}",kind="{}"}})", metric, name, kind);
}

class Metrics : public HttpTest {
 protected:
  std::string text(const Lines& headers = {}) const { return ask(http_head("GET /metrics", headers)).body; }
  double figure(const std::string& series) const { return series_of(text()).at(series); }

  /// One of everything, and then all stands still. The sink is paused with 3 changes delivered and 2 to go.
  void fill() {
    query("CREATE STREAM s (k INT, ts TIMESTAMP, WATERMARK FOR ts AS ts); CREATE TABLE t (id INT PRIMARY KEY)");
    query("CREATE VIEW v AS SELECT k, count(*) FROM s GROUP BY k");
    query(
        "CREATE VIEW p AS SELECT * FROM s MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES B.ts AS ended "
        "PATTERN (A B) DEFINE B AS B.ts > A.ts)");
    query("INSERT INTO s SELECT n % 5, '2024-01-01' FROM generate_series(1, 100) n");
    query("COPY t FROM STDIN (ON_ERROR ignore)", "1\nx\n2\n3\ny\n");
    query(fmt::format("CREATE SINK k FROM t WITH (connector = 'file', path = '{}', roll_interval = '1 millisecond')",
                      (folder_.path() / "out").string()));
    ASSERT_TRUE(eventually([&] { return figure(of("rows_out_total", "k", "sink")) == 3; }));
    query("ALTER SINK k PAUSE");
    query("INSERT INTO t VALUES (4), (5)");
    query("CHECKPOINT");
  }

  TempFolder folder_;
};

TEST_F(Metrics, TheyCountWhatCame) {
  fill();
  const auto series = series_of(text());
  EXPECT_EQ(series.at(of("rows_in_total", "v", "view")), 100);
  EXPECT_EQ(series.at(of("rows_out_total", "v", "view")), 5);
  EXPECT_EQ(series.at(of("hottest_key_ratio", "v", "view")), 0.2);
  EXPECT_EQ(series.at(of("partial_matches", "p", "view")), 5);
  EXPECT_EQ(series.at(of("rows_in_total", "t", "table")), 5);
  EXPECT_EQ(series.at(of("dead_letters_total", "t", "table")), 2);
  EXPECT_EQ(series.at(of("sink_backlog", "k", "sink")), 2);
  EXPECT_EQ(series.at("freshet_connections"), 2);
  EXPECT_EQ(series.at("freshet_commits_total"), 3);
  EXPECT_EQ(series.at("freshet_writes_refused"), 0);
  EXPECT_GE(series.at("freshet_checkpoints_total"), 1);
  EXPECT_LT(series.at("freshet_checkpoint_age_seconds"), series.at("freshet_uptime_seconds"));
  for (const std::string size :
       {"disk_rows", "disk_checkpoint", "disk_free", "resident", "memory_budget", "memory_held"}) {
    EXPECT_GT(series.at("freshet_" + size + "_bytes"), 0) << size;
  }
  EXPECT_EQ(query("SELECT input FROM freshet.edges WHERE reader = 'k'"), Lines{"t"});

  restart();
  EXPECT_EQ(figure(of("partial_matches", "p", "view")), 5);
  EXPECT_EQ(figure(of("state_entries", "v", "view")), 5);
  query("DROP VIEW v");
  EXPECT_FALSE(contains(text(), "name=\"v\""));
}

TEST_F(Metrics, OneKeyKeepsOneOfTwoWorkersBusy) {
  query("CREATE STREAM s (same INT, different INT)");
  query("CREATE VIEW hot AS SELECT same, count(*) FROM s GROUP BY 1");
  query("CREATE VIEW even AS SELECT different, count(*) FROM s GROUP BY 1");
  query("INSERT INTO s SELECT 7, generate_series(1, 20000)");
  EXPECT_EQ(figure(of("skew_ratio", "hot", "view")), 2);
  EXPECT_LT(figure(of("skew_ratio", "even", "view")), 1.3);
}

TEST_F(Metrics, PromtoolAcceptsThemWhateverTheNames) {
  fill();
  query("CREATE STREAM \"a\"\"b\\c\nd} 1\r\u00e9\" (n INT); CREATE SCHEMA x");
  query("CREATE TABLE x.y (n INT); CREATE TABLE \"x.y\" (n INT)");
  const HttpAnswer answer = ask(http_head("GET /metrics"));
  EXPECT_EQ(answer.headers.at("Content-Type"), "text/plain; version=0.0.4; charset=utf-8");
  EXPECT_EQ(series_of(answer.body).at(of("rows_in_total", "a\\\"b\\\\c\\nd} 1\r\u00e9", "stream")), 0);

  const fs::path file = folder_.path() / "metrics";
  write_file(file, answer.body);
  const Finished checked = run({{"sh", "-c", "promtool check metrics < \"$0\"", file}});
  EXPECT_EQ(checked.status, 0);
  EXPECT_EQ(checked.output, "");
}

TEST_F(Metrics, TheManualHasEachOnceBesideItsColumnAndItsAlertsParse) {
  const std::string page = bytes_of(fs::path(kSourceFolder) / "docs/monitoring.md");
  const auto matches = [](const std::string& text, const char* pattern) {
    const std::regex expression(pattern);
    Lines found;
    for (std::sregex_iterator at(text.begin(), text.end(), expression), end; at != end; ++at)
      found.push_back(at->str(1));
    return found;
  };
  const Lines metrics = matches(text(), "# TYPE freshet_(\\w+)");
  EXPECT_EQ(matches(page, "\\n\\| `(\\w+)` \\| `"), metrics);
  EXPECT_EQ(matches(page, "\\n\\| `\\w+` \\| `(\\w+)`"),
            query("SELECT column_name FROM information_schema.columns WHERE table_schema = 'freshet' "
                  "AND table_name IN ('server', 'activity') AND data_type <> 'text' AND column_name NOT LIKE '%p9_' "
                  "ORDER BY table_name DESC, ordinal_position"));

  const size_t start = page.find("```yaml\n") + 8;
  const std::string rules = page.substr(start, page.find("```", start) - start);
  for (const std::string& used : matches(rules, "freshet_(\\w+)"))
    EXPECT_EQ(std::ranges::count(metrics, used), 1) << used;
  write_file(folder_.path() / "rules.yml", rules);
  const Finished checked = run({{"promtool", "check", "rules", folder_.path() / "rules.yml"}});
  EXPECT_EQ(checked.status, 0) << checked.output;
}

TEST_F(Metrics, ARoleSeesWhatItMayReadAndNoKeys) {
  query("CREATE STREAM secret (k TEXT); CREATE VIEW shared AS SELECT count(*) FROM secret GROUP BY k");
  query("INSERT INTO secret SELECT 'swordfish' FROM generate_series(1, 10)");
  query("ALTER ROLE freshet PASSWORD 'a'; CREATE USER ann PASSWORD 'b'; GRANT SELECT ON shared TO ann");
  EXPECT_EQ(ask(http_head("GET /metrics")).outcome(), "401 28P01");
  const std::string ann = "Authorization: Basic YW5uOmI=";
  EXPECT_EQ(ask(http_head("GET /metrics", {ann, "Origin: http://other.example"})).status, 403);
  EXPECT_EQ(series_of(text({ann})).at(of("rows_out_total", "shared", "view")), 1);
  EXPECT_FALSE(contains(text({ann}), "secret"));

  const std::string all = text({"Authorization: Basic ZnJlc2hldDph"});
  EXPECT_TRUE(contains(all, "secret"));
  EXPECT_FALSE(contains(all, "swordfish"));
  EXPECT_EQ(query("SELECT key FROM freshet.hot_keys"), Lines{"(swordfish)"});
}

TEST_F(Metrics, AScrapeDoesNotWaitForAnEpoch) {
  query("CREATE STREAM s (n INT)");
  query("CREATE VIEW v AS SELECT count(*) FROM s, generate_series(1, n) a, generate_series(a, n) b");
  const RawHttp writer(port());
  writer.send(http_post("/v1/sql", "INSERT INTO s VALUES (1000000)"));  // An epoch of half a trillion rows.
  EXPECT_TRUE(eventually([&] { return figure(of("rows_in_total", "v", "view")) == 1; }));
  EXPECT_EQ(figure("freshet_commits_waiting"), 1);
  EXPECT_EQ(ask(http_head("GET /healthz")).status, 200);
  EXPECT_EQ(outcome("EXPLAIN ANALYZE VIEW v"), "ok");

  server_.kill();
  fs::remove_all(server_.data());
  start();
}

using SourceMetrics = KafkaTest;

TEST_F(SourceMetrics, BadRecordsLagAndALostBrokerShow) {
  kafka_.create_topic("t");
  kafka_.produce_values("t", {R"({"n": 1})", "nonsense", R"({"n": 2})"});
  query("CREATE STREAM s (n INT)" + with("t"));
  const std::string look =
      "SELECT rows_in, dead_letters, source_lag, write_wait_seconds > 0, connector_failing FROM freshet.activity";
  EXPECT_TRUE(becomes(look, {"2 1 0 t 0"}));
  kafka_.set_down();
  EXPECT_TRUE(becomes("SELECT connector_failing FROM freshet.activity", {"1"}));
  kafka_.set_up();
}

}  // namespace
}  // namespace freshet::testing
