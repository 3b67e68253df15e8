// The shape and the properties of plans.

#include <gtest/gtest.h>

#include "functions/text_form.h"
#include "plan/evaluate.h"
#include "planner/test_catalog.h"

namespace freshet::planner {
namespace {

using Columns = std::vector<uint32_t>;

/// The operators from the top down, by their initials; `O` is Sort.
std::string shape(const Node& node) {
  return "SVFPAHO"[node.op.index()] + (node.inputs.empty() ? "" : shape(node.inputs[0]));
}

std::string bound_at(const plan::Frontier& frontier, std::string_view watermark) {
  const int64_t time = parse_value(TypeId::Timestamp, watermark).as<int64_t>();
  return to_text(plan::evaluate(frontier.bound, {.watermark = [&](RelationId) { return time; }}));
}

class Plans : public testing::Test, protected TestCatalog {
 protected:
  void SetUp() override {
    define(
        "CREATE STREAM s (k int NOT NULL, v int, n numeric, ts timestamp, WATERMARK FOR ts AS ts - INTERVAL '5' "
        "SECOND)");
    define("CREATE STREAM slow (v int, ts timestamp, WATERMARK FOR ts AS ts) WITH (allowed_lateness = '1 minute')");
    define("CREATE TABLE t (a smallint, b text, n numeric, ts timestamp, PRIMARY KEY (b, a))");
  }
};

TEST_F(Plans, ScansOnlyWhatIsRead) {
  const Node rows = select("SELECT x FROM (SELECT v + 1 AS x, n * 2 AS y, k FROM s) q WHERE k > 0");
  EXPECT_EQ(shape(rows), "PFS");
  EXPECT_EQ(find<plan::Scan>(rows).columns, (Columns{0, 1}));
  EXPECT_EQ(shape(select("SELECT * FROM s WHERE true OR k > 1")), "S");
  EXPECT_EQ(shape(select("SELECT 1 + 1, now()")), "V");
  EXPECT_EQ(find<plan::Aggregate>(select("SELECT c FROM (SELECT count(*) c, sum(v) FROM s) q")).calls.size(), 1);
}

TEST_F(Plans, FiltersKeysBeforeGrouping) {
  EXPECT_EQ(shape(select("SELECT k, count(*) FROM s GROUP BY k HAVING k > 1")), "AFS");
  EXPECT_EQ(shape(select("SELECT k, count(*) FROM s GROUP BY k HAVING count(*) > 1")), "FAS");
}

TEST_F(Plans, NestingDoesNotMultiplyWork) {
  std::string value = "v";
  std::string query = "SELECT v FROM s";
  for (int i = 0; i < 20; ++i) {
    value = "NULLIF(GREATEST(" + value + ", k), 3)";
    query = "SELECT v * v AS v FROM (" + query + ") q WHERE v > 0";
  }
  for (const std::string& sql : {"SELECT " + value + " FROM s", query}) {
    Node rows = select(sql);
    size_t size = 0;
    bottom_up(rows, [&](Node& node) { for_each_expression(node, [&](Expr& expr) { size += size_of(expr); }); });
    EXPECT_LT(size, 20 * 100);
  }
}

TEST_F(Plans, KnowsWhatCannotBeNull) {
  const auto nullable = [&](const std::string& sql) {
    return join(select(sql).schema, "", [](const Field& field) { return field.nullable ? "?" : "!"; });
  };
  EXPECT_EQ(nullable("SELECT k + 1, v, ts, coalesce(v, k), greatest(v, k), v IS DISTINCT FROM k, nullif(k, 1) FROM s"),
            "!?!!!!?");
  EXPECT_EQ(nullable("SELECT v, n FROM s WHERE v > 0"), "!?");
  EXPECT_EQ(nullable("SELECT v, n FROM s WHERE v > 0 OR n > 0"), "??");
  EXPECT_EQ(nullable("SELECT count(v), sum(k), min(k) FROM s"), "!??");
  EXPECT_EQ(nullable("SELECT sum(k), min(k), sum(v), sum(k) FILTER (WHERE v > 0) FROM s GROUP BY ts"), "!!??");
}

TEST_F(Plans, LiftsOnlyLiteralsThatShapeNothing) {
  const auto lifted = [&](const std::string& sql) {
    return join(plan(sql).parameters, " ", [](const planned::Parameter& p) { return std::to_string(p.literal); });
  };
  EXPECT_EQ(lifted("SELECT v + 1 FROM s WHERE k = 2 AND ts > '2024-01-01'::date - INTERVAL '3' DAY GROUP BY 1 LIMIT 5"),
            "1 2");
  EXPECT_EQ(lifted("UPDATE t SET n = 1.5 WHERE a > -2"), "1 0");
  EXPECT_EQ(lifted("CREATE VIEW v AS SELECT * FROM s WHERE k = 2"), "");
  std::string insert = "INSERT INTO s (k) VALUES (0)";
  for (int i = 0; i < 1000; ++i) insert += ", (1)";
  EXPECT_EQ(plan(insert).parameters.size(), 200);
}

TEST_F(Plans, CopyCompletesItsRows) {
  define("CREATE TABLE g (twice AS a * 2, a int DEFAULT 4, b varchar(3))");
  const auto copy = std::get<planned::CopyFrom>(plan("COPY g (b) FROM STDIN (FORMAT csv, QUOTE '|', HEADER)").action);
  ASSERT_EQ(copy.completion.size(), 2);
  EXPECT_EQ(copy.completion[0].columns[1], integer(4));
  EXPECT_EQ(copy.completion[0].columns[2], column_of(copy.fields, 0));
  EXPECT_EQ(copy.format.escape, '|');
  EXPECT_EQ(copy.format.header, CopyFormat::Header::Present);
  EXPECT_TRUE(std::get<planned::CopyFrom>(plan("COPY s FROM STDIN").action).completion.empty());
}

TEST_F(Plans, EverySpellingOfAWindowCloses) {
  for (const char* query : {
           "SELECT window_start, count(*) FROM TUMBLE(s, ts, INTERVAL '1' HOUR) GROUP BY window_start, window_end",
           "SELECT window_start, count(*) FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '60 minutes')) GROUP BY "
           "1",
           "SELECT TUMBLE_START(ts, INTERVAL '1' HOUR), count(*) FROM s GROUP BY TUMBLE(ts, INTERVAL '1' HOUR)",
           "SELECT date_bin('1 hour', ts, TIMESTAMP '2000-01-01'), count(*) FROM s GROUP BY 1",
           "SELECT date_trunc('hour', ts), count(*) FROM s GROUP BY 1",
       }) {
    SCOPED_TRACE(query);
    const Relation windowed = view(query);
    const plan::Aggregate& groups = find<plan::Aggregate>(*windowed.query);
    EXPECT_EQ(groups.key_count, 1);
    EXPECT_FALSE(groups.final_only);
    EXPECT_EQ(bound_at(groups.closes.value(), "2024-01-01 10:59:59.999"), "2024-01-01 10:00:00");
    EXPECT_EQ(bound_at(groups.closes.value(), "2024-01-01 11:00:00"), "2024-01-01 11:00:00");
    EXPECT_EQ(windowed.key, Columns{0});

    const plan::Aggregate once = find<plan::Aggregate>(select(query));
    EXPECT_TRUE(once.final_only && !once.closes);
  }
}

TEST_F(Plans, WindowBoundsAreComputedOnceAGroup) {
  EXPECT_EQ(
      view("SELECT window_end FROM TUMBLE(s, ts, '1h') GROUP BY window_start, window_end HAVING count(*) > 1").key,
      Columns{0});
}

TEST_F(Plans, ClosesByTheFinestWindow) {
  const Relation both = view("SELECT count(*) FROM s GROUP BY date_trunc('day', ts), k, date_trunc('minute', ts)");
  EXPECT_EQ(find<plan::Aggregate>(*both.query).closes.value().column, 2);
  EXPECT_FALSE(find<plan::Aggregate>(*view("SELECT count(*) FROM s GROUP BY ts + INTERVAL '1' MONTH").query).closes);
  EXPECT_FALSE(find<plan::Aggregate>(*view("SELECT count(*) FROM s_late GROUP BY ts").query).closes);
}

TEST_F(Plans, EventTimePassesThroughViews) {
  define(
      "CREATE VIEW m AS SELECT window_time AS at, count(*) AS n FROM TUMBLE(s, ts, '1 minute') GROUP BY window_start, "
      "window_time");
  const Relation hourly = view("SELECT window_start, max(n) FROM TUMBLE(m, at, '1 hour') GROUP BY 1 EMIT FINAL");
  const plan::Frontier closes = find<plan::Aggregate>(*hourly.query).closes.value();
  EXPECT_EQ(bound_at(closes, "2024-01-01 10:59:59.9995"), "2024-01-01 10:00:00");
  EXPECT_EQ(bound_at(closes, "2024-01-01 11:00:00"), "2024-01-01 11:00:00");
  EXPECT_EQ(bound_at(closes, "infinity"), "infinity");

  const Relation held = view("SELECT n FROM m WHERE n > 1 EMIT FINAL");
  EXPECT_EQ(shape(*held.query), "PHFS");
  EXPECT_TRUE(held.query->properties.append_only);
}

TEST_F(Plans, EmitChoosesTheOperator) {
  const auto counts = [&](const std::string& stream, const std::string& emit) {
    return view("SELECT window_end, count(*) FROM TUMBLE(" + stream +
                ", ts, '1h') GROUP BY window_start, window_end EMIT " + emit);
  };
  for (const Relation& final : {counts("s", "FINAL"), counts("s", "ON WINDOW CLOSE"), counts("slow", "FINAL")}) {
    EXPECT_EQ(shape(*final.query), "PAPS");
    EXPECT_TRUE(find<plan::Aggregate>(*final.query).final_only);
    EXPECT_TRUE(final.query->properties.append_only && final.key.empty());
    EXPECT_EQ(final.query->properties.frontiers.size(), 1);
  }
  const Relation early = counts("slow", "ON WINDOW CLOSE");
  EXPECT_EQ(shape(*early.query), "PHAPS");
  EXPECT_EQ(find<plan::Hold>(*early.query).until, plan::Hold::Until::Watermark);
  EXPECT_EQ(early.key, Columns{0});
}

TEST_F(Plans, AccumulatorsUndoOnlyWhereRowsAreDeleted) {
  const auto invertible = [](const Node& rows) {
    return find<plan::Aggregate>(rows).calls.at(0).accumulator->invertible;
  };
  EXPECT_TRUE(invertible(*view("SELECT sum(n) FROM t").query));
  EXPECT_FALSE(invertible(*view("SELECT sum(n) FROM s").query));
  EXPECT_FALSE(invertible(select("SELECT sum(n) FROM t")));
}

TEST_F(Plans, ExplainSaysWhatBoundsState) {
  const auto says = [&](const std::string& query, std::string_view words) {
    return join(explain(*view(query).query, catalog, true), "\n", std::identity()).find(words) != std::string::npos;
  };
  EXPECT_TRUE(says("SELECT k, min(v) FROM s GROUP BY k", "state: a row for each group, never freed"));
  EXPECT_TRUE(
      says("SELECT a, min(n) FROM t GROUP BY a", "each distinct value under min or max, freed only by deletes"));
  EXPECT_TRUE(says("SELECT ts, min(v) FROM s GROUP BY ts", "freed when ts is final"));
  EXPECT_TRUE(says("SELECT ts FROM s", "append-only; complete where ts < watermark(s)"));
}

TEST_F(Plans, StreamsGetTheirOptionsAndSideOutput) {
  const std::vector<Relation> made = created(
      "CREATE STREAM e (at timestamptz, WATERMARK FOR at AS at - INTERVAL '2' SECOND) "
      "WITH (retention = '0', retention_bytes = '3 MB', connector = 'datagen', rows = 5)");
  ASSERT_EQ(made.size(), 2);
  const EventTime time = made[0].event_time.value();
  EXPECT_EQ(time.delay, 2 * kMicrosPerSecond);
  EXPECT_EQ(time.max_future, 900 * kMicrosPerSecond);
  EXPECT_EQ(time.late_stream, made[1].id);
  EXPECT_FALSE(made[0].columns[0].nullable);
  EXPECT_EQ(made[0].retention.bytes, 3 * 1024 * 1024);
  EXPECT_EQ(join(made[0].connector->options, " ", [](const Option& o) { return o.name + "=" + o.value; }), "rows=5");
  EXPECT_EQ(made[1].name, "e_late");
  EXPECT_EQ(made[1].late_rows_of, made[0].id);
  EXPECT_TRUE(made[0].retention.keeps_nothing() && !made[1].retention.keeps_nothing());
  EXPECT_EQ(created("CREATE STREAM e (at timestamp, WATERMARK FOR at AS at) WITH (late_rows = 'drop')").size(), 1);
  EXPECT_TRUE(created("CREATE STREAM IF NOT EXISTS s (a int)").empty());
}

TEST_F(Plans, DropsViewsBeforeTheirInputs) {
  define("CREATE VIEW lost AS SELECT k FROM s_late");
  define("CREATE VIEW top AS SELECT * FROM lost");
  const planned::Statement drop = plan("DROP STREAM IF EXISTS nope, s, s CASCADE");
  const auto name = [&](RelationId id) { return catalog.find(id)->name; };
  EXPECT_EQ(join(std::get<planned::ChangeCatalog>(drop.action).change.dropped, " ", name), "top lost s_late s");
  EXPECT_EQ(drop.notices.at(0).message, "stream \"nope\" does not exist, skipping");
  EXPECT_NO_THROW(plan("DROP VIEW lost, top"));
}

}  // namespace
}  // namespace freshet::planner
