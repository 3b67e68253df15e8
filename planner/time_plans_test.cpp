// Frontiers, clean-up, arrival and the clock in the plans of views.

#include <gtest/gtest.h>

#include "functions/text_form.h"
#include "plan/evaluate.h"
#include "planner/explain/growth.h"
#include "planner/test_catalog.h"

namespace freshet::planner {
namespace {

class TimePlans : public testing::Test, protected TestCatalog {
 protected:
  void SetUp() override {
    define("CREATE STREAM a (k int, ts timestamp, WATERMARK FOR ts AS ts)");
    define("CREATE STREAM b (k int, ts timestamp, WATERMARK FOR ts AS ts)");
    define("CREATE STREAM z (k int, ts timestamptz, WATERMARK FOR ts AS ts)");
    define("CREATE TABLE t (k int PRIMARY KEY, ts timestamp)");
  }

  Node rows(const std::string& query) const { return *view(query).query; }

  /// The time of day below which a column of the result is complete, with the watermark of `a` at the first time and
  /// all others at the second.
  std::string complete_below(const std::string& query, uint32_t column, const char* first, const char* second) const {
    const auto watermark = [&](RelationId id) {
      const bool is_first = id == catalog.find("public", "a")->id;
      return parse_value(TypeId::Timestamp, std::string("2024-01-01 ") + (is_first ? first : second)).as<int64_t>();
    };
    for (const Node plan = rows(query); const plan::Frontier& frontier : plan.properties.frontiers) {
      if (frontier.column == column)
        return to_text(plan::evaluate(frontier.bound, {.watermark = watermark})).substr(11);
    }
    return "never";
  }

  std::string growth(const std::string& query, bool forgets = false) const {
    return join(unbounded_state(rows(query), catalog, forgets), "; ",
                [](const Growth& notice) { return notice.message + ". " + notice.hint; });
  }

  bool is_refused(const std::string& query) const {
    try {
      view(query);
    } catch (const Error& error) {
      return error.code == sqlstate::kFeatureNotSupported;
    }
    return false;
  }
};

TEST_F(TimePlans, EverySpellingOfAnIntervalBoundsEveryKindOfJoin) {
  for (const std::string kind : {"INNER", "LEFT", "RIGHT", "FULL"}) {
    for (const char* bounds : {
             "b.ts BETWEEN a.ts AND a.ts + INTERVAL '15' MINUTE",
             "a.ts BETWEEN b.ts - INTERVAL '15' MINUTE AND b.ts",
             "a.ts <= b.ts AND NOT INTERVAL '10' MINUTE + a.ts < b.ts - INTERVAL '5' MINUTE",
             "b.ts - a.ts BETWEEN INTERVAL '0' MINUTE AND INTERVAL '15' MINUTE",
         }) {
      const std::string query = "SELECT a.ts AS x, b.ts AS y FROM a " + kind + " JOIN b ON a.k = b.k AND " + bounds;
      SCOPED_TRACE(query);
      EXPECT_EQ(complete_below(query, 0, "12:00", "11:00"), "10:45:00");
      EXPECT_EQ(complete_below(query, 0, "10:00", "11:00"), "10:00:00");
      EXPECT_EQ(complete_below(query, 1, "12:00", "11:00"), "11:00:00");
      EXPECT_EQ(complete_below(query, 1, "10:00", "11:00"), "10:00:00");
      EXPECT_EQ(growth(query), "");
      EXPECT_TRUE(rows(query + " EMIT FINAL").properties.append_only);
    }
  }
}

TEST_F(TimePlans, OneBoundFreesOneSide) {
  const std::string query = "SELECT a.ts AS x, b.ts AS y FROM a LEFT JOIN b ON b.ts > a.ts";
  EXPECT_EQ(complete_below(query, 0, "10:00", "11:00"), "never");
  EXPECT_EQ(complete_below(query, 1, "10:00", "11:00"), "10:00:00.000001");
  EXPECT_NE(growth(query).find("every row of one side"), std::string::npos);
}

TEST_F(TimePlans, BoundsFollowChainsOfJoinsAndCalendars) {
  const std::string chain =
      "SELECT a.ts FROM a JOIN b ON b.ts BETWEEN a.ts AND a.ts + INTERVAL '10' MINUTE "
      "LEFT JOIN b c ON c.ts BETWEEN b.ts AND b.ts + INTERVAL '20' MINUTE";
  EXPECT_EQ(complete_below(chain, 0, "12:00", "11:00"), "10:30:00");
  EXPECT_EQ(growth(chain), "");
  EXPECT_EQ(growth("SELECT a.ts FROM a JOIN b ON b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' MONTH"), "");
  EXPECT_EQ(growth("SELECT z.ts FROM z JOIN z y ON y.ts BETWEEN z.ts AND z.ts + INTERVAL '1' DAY"), "");
}

TEST_F(TimePlans, AFullJoinOfWindowsHasEitherSidesWindow) {
  const std::string query =
      "SELECT coalesce(x.window_end, y.window_end), count(*) FROM TUMBLE(a, ts, '1h') x FULL JOIN TUMBLE(b, ts, '1h') "
      "y "
      "ON x.window_start = y.window_start GROUP BY 1 EMIT FINAL";
  EXPECT_EQ(complete_below(query, 0, "12:30", "10:30"), "11:00:00");
}

TEST_F(TimePlans, OnlyFramesThatLookBackKeepEventTime) {
  const auto below = [&](const std::string& call, const std::string& order) {
    return complete_below("SELECT ts, " + call + " OVER (PARTITION BY k ORDER BY " + order + ") FROM a", 0, "10:00",
                          "");
  };
  EXPECT_EQ(below("sum(k)", "ts ROWS 2 PRECEDING"), "10:00:00");
  EXPECT_EQ(below("lag(k, 2)", "ts"), "10:00:00");
  EXPECT_EQ(below("lag(k, -2)", "ts"), "never");
  EXPECT_EQ(below("lag(k, k)", "ts"), "never");
  EXPECT_EQ(below("lead(k)", "ts"), "never");
  EXPECT_EQ(below("sum(k)", "ts DESC"), "never");
  EXPECT_EQ(below("sum(k)", "ts ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING"), "never");
}

TEST_F(TimePlans, ArrivalBreaksTiesThroughViews) {
  define("CREATE VIEW every AS SELECT k, ts FROM a WHERE k > 0 UNION ALL SELECT k, ts FROM b");
  const std::string latest =
      "SELECT k, ts FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY ts DESC) n FROM every) q WHERE n = 1";
  const Relation deduped = view(latest);
  const std::vector<plan::SortKey>& order = find<plan::TopN>(*deduped.query).order;
  ASSERT_EQ(order.size(), 2);
  EXPECT_TRUE(order[1].descending);
  EXPECT_FALSE(deduped.arrival);
  EXPECT_EQ(deduped.key, std::vector<uint32_t>{0});
  EXPECT_TRUE(created("CREATE VIEW v WITH (state_ttl = '1 hour') AS " + latest).at(0).key.empty());
}

TEST_F(TimePlans, PatternsNeedRowsThatStayAndAnOrderThatEnds) {
  const auto match = [](const std::string& input, const std::string& order) {
    return "SELECT * FROM " + input + " MATCH_RECOGNIZE (PARTITION BY k " + order +
           " MEASURES B.ts AS at PATTERN (A B) DEFINE B AS k > 0) m";
  };
  const std::string both = "(SELECT * FROM a UNION ALL SELECT * FROM b) u";
  EXPECT_TRUE(is_refused(match("t", "ORDER BY ts")));
  EXPECT_TRUE(is_refused(match("a_late", "ORDER BY ts")));
  EXPECT_TRUE(is_refused(match("(SELECT DISTINCT k, ts FROM a) d", "")));
  EXPECT_FALSE(is_refused(match(both, "")));
  EXPECT_FALSE(is_refused(match(both, "ORDER BY ts")));
  EXPECT_TRUE(find<plan::Match>(rows(match("a", ""))).frontier);

  define("CREATE VIEW pairs AS " + match("a", "ORDER BY ts"));
  EXPECT_EQ(
      complete_below("SELECT date_trunc('hour', at), count(*) FROM pairs GROUP BY 1 EMIT FINAL", 0, "12:00", "10:30"),
      "10:00:00");
  EXPECT_NE(growth(match("a", "ORDER BY ts")).find("WITHIN"), std::string::npos);
}

TEST_F(TimePlans, TheClockIsOnlyComparedWith) {
  const plan::ClockFilter recent =
      find<plan::ClockFilter>(rows("SELECT k FROM z WHERE ts BETWEEN now() - INTERVAL '1' HOUR AND current_timestamp"));
  EXPECT_TRUE(recent.from && recent.until);
  EXPECT_FALSE(find<plan::ClockFilter>(rows("SELECT k FROM a WHERE now() - ts < INTERVAL '1' DAY")).from);
  EXPECT_EQ(growth("SELECT a.k FROM a JOIN t ON a.k = t.k WHERE a.ts > now() - INTERVAL '1' HOUR"), "");
  for (const std::string test :
       {"ts <> now()", "ts > now() OR k = 1", "ts > date_trunc('day', now())", "now() > now()"}) {
    EXPECT_TRUE(is_refused("SELECT k FROM z WHERE " + test)) << test;
  }
}

TEST_F(TimePlans, OnlyStreamsMakeStateGrow) {
  EXPECT_NE(growth("SELECT k, count(*) FROM a GROUP BY k").find("state_ttl"), std::string::npos);
  EXPECT_NE(growth("SELECT a.k FROM a JOIN t USING (k)").find("FOR SYSTEM_TIME"), std::string::npos);
  EXPECT_EQ(growth("SELECT k, count(*) FROM a GROUP BY k", true), "");
  EXPECT_EQ(growth("SELECT count(*) FROM a"), "");
  EXPECT_EQ(growth("SELECT count(*) OVER (PARTITION BY k ORDER BY ts RANGE INTERVAL '1h' PRECEDING) FROM a"), "");
  EXPECT_NE(growth("SELECT lag(ts) OVER (PARTITION BY k ORDER BY ts) FROM a"), "");
  EXPECT_NE(growth("SELECT cume_dist() OVER (ORDER BY ts) FROM a"), "");
  EXPECT_EQ(growth("SELECT t.ts, count(*) FROM t JOIN t u USING (ts) GROUP BY 1"), "");
  EXPECT_EQ(growth("SELECT k, window_end, count(*) FROM TUMBLE(z, ts, '1h') GROUP BY k, window_start, window_end"), "");
}

}  // namespace
}  // namespace freshet::planner
