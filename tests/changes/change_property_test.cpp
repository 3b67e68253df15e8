// Views are created and replaced at random under concurrent writers, and the server is killed at random moments of
// that. Each must then equal its query run from scratch. Append-only views are replaced by queries that give the same
// rows in their first columns, so the same comparison finds an event that was lost or an alert that was repeated.

#include <thread>

#include "tests/changes/fixture.h"

namespace freshet::testing {
namespace {

constexpr const char* kSchema = R"(
  CREATE STREAM s (k INT NOT NULL, v INT NOT NULL, ts TIMESTAMP, WATERMARK FOR ts AS ts - INTERVAL '2' SECOND);
  CREATE TABLE t (k INT PRIMARY KEY, w INT NOT NULL);
  INSERT INTO t SELECT i, i FROM generate_series(0, 19) i)";

/// Each query has the columns k and x, and where {} stands it may get more. In all or none of a family x can be NULL,
/// since a dependent would rely on that.
struct Family {
  std::string name;
  Lines queries;
  std::string emit;
  std::string settled = "true";  // Which rows of the query run from scratch the view has shown.
};

const std::vector<Family> kFamilies = {
    {"totals",
     {"SELECT k, sum(v) AS x{} FROM s GROUP BY k",
      "SELECT k, nullif(count(*), 3) AS x{} FROM s WHERE v % 2 = 0 GROUP BY k",
      "SELECT k, sum(v * w) AS x{} FROM s JOIN t USING (k) GROUP BY k",
      "SELECT k, max(w)::bigint AS x{} FROM t GROUP BY k", "SELECT k, sum(x)::bigint AS x{} FROM events GROUP BY k"}},
    {"events", {"SELECT k, v AS x{} FROM s WHERE v % 3 = 0", "SELECT k, v + 0 AS x{} FROM s WHERE (v + 3) % 3 = 0"}},
    {"windows",
     {"SELECT window_end AS k, sum(v) AS x{} FROM TUMBLE(s, ts, INTERVAL '5' SECOND) GROUP BY window_start, "
      "window_end"},
     " EMIT FINAL",
     "k <= (SELECT watermark FROM freshet.watermarks WHERE name = 's')"},
    {"alerts",
     {R"(SELECT at AS k, total AS x{} FROM s MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts
         MEASURES MATCH_ROWTIME() AS at, sum(v) AS total PATTERN (a{{3}}) WITHIN INTERVAL '1' MINUTE DEFINE a AS v > 20))"},
     "",
     "k <= (SELECT watermark FROM freshet.watermarks WHERE name = 's')"},
};

class ChangeProperty : public ChangeTest {
 protected:
  void write(const std::stop_token& stop, uint16_t port, Random random) {
    try {
      for (SqlClient writer(port); !stop.stop_requested() && writer.connected();) {
        const int rows = random.one_in(10) ? 200 : random.between(1, 5);
        writer.execute(
            random.one_in(3)
                ? fmt::format("UPDATE t SET w = {} WHERE k % 5 = {}", random.between(0, 9), random.between(0, 4))
                : fmt::format("INSERT INTO s SELECT (i * {}) % 25, (i * {}) % 100, "
                              "TIMESTAMP '2020-01-01' + ({} + i) * INTERVAL '50 ms' FROM generate_series(1, {}) i",
                              random.between(1, 24), random.between(1, 99), written_.fetch_add(rows), rows));
        std::this_thread::sleep_for(std::chrono::milliseconds(random.between(1, 8)));
      }
    } catch (const std::exception&) {
      return;  // The server was killed first.
    }
  }

  /// A cut statement may or may not have happened, so the view's own definition says what it should hold.
  std::string current_query(const std::string& name) {
    const std::string definition = query("SHOW CREATE VIEW " + name).at(0);
    const size_t start = definition.find("SELECT");
    return definition.substr(start, definition.find(" EMIT") - start);
  }

  std::string definition(const Family& family, Random& random) {
    int& added = added_columns_[family.name];
    added += random.one_in(3) ? 1 : 0;
    std::string more;
    for (int i = 0; i < added; ++i) more += fmt::format(", {0} AS c{0}", i);
    const std::string& sql = family.queries[random.between(0, static_cast<int>(family.queries.size()) - 1)];
    const int rate = (written_ + 20) * random.between(5, 20);
    return fmt::format("CREATE OR REPLACE VIEW {} WITH ({}) AS {}{}", family.name,
                       random.one_in(3) ? "on_error = 'skip'" : fmt::format("backfill_rate = {}", rate),
                       fmt::format(fmt::runtime(sql), more), family.emit);
  }

  void check() {
    for (const Family& family : kFamilies) {
      const std::string expected =
          fmt::format("SELECT k, x FROM ({}) q WHERE {}", current_query(family.name), family.settled);
      EXPECT_EQ(mismatches("SELECT k, x FROM " + family.name, expected), Lines{}) << expected;
      EXPECT_EQ(mismatches("TABLE above_" + family.name, "SELECT count(*), sum(x) FROM " + family.name), Lines{});
    }
  }

  std::atomic<int> written_ = 0;
  std::map<std::string, int> added_columns_;
};

TEST_F(ChangeProperty, ViewsEqualTheirQueriesThroughReplacementsAndCrashes) {
  const int seed = setting("FRESHET_TEST_SEED", 1);
  Random random(seed);
  query(kSchema);
  for (const Family& family : kFamilies) {
    query(fmt::format("CREATE VIEW {} AS {}{}", family.name, fmt::format(fmt::runtime(family.queries[0]), ""),
                      family.emit));
    query(fmt::format("CREATE VIEW above_{0} AS SELECT count(*), sum(x) FROM {0}", family.name));
  }
  for (int round = 0; round < setting("FRESHET_TEST_ROUNDS", 20) && !HasFailure(); ++round) {
    const Family& family = kFamilies[random.one_in(3) ? 0 : random.between(0, 3)];
    const std::string sql = random.one_in(5) ? fmt::format(
                                                   "DROP VIEW above_{0}; CREATE VIEW above_{0} WITH (backfill_rate = "
                                                   "{1}) AS SELECT count(*), sum(x) FROM {0}",
                                                   family.name, (written_ + 20) * 10)
                                             : definition(family, random);
    SCOPED_TRACE(fmt::format("seed {}, round {}: {}", seed, round, sql));
    const std::jthread writer(
        [this, port = server_.port(), own = random.fork()](const std::stop_token& stop) { write(stop, port, own); });
    Running change(server_.port(), sql);
    if (random.one_in(2)) {
      EXPECT_EQ(change.outcome(), "ok");
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(random.between(0, 300)));
      if (random.one_in(3)) query("CHECKPOINT");
      server_.kill();
      server_.flags = {"--workers", std::to_string(random.between(1, 3))};
      server_.start();
      client_.emplace(server_.port());
      wait_for_backfills();
      query(fmt::format("CREATE VIEW IF NOT EXISTS above_{0} AS SELECT count(*), sum(x) FROM {0}", family.name));
    }
    check();
  }
}

}  // namespace
}  // namespace freshet::testing
