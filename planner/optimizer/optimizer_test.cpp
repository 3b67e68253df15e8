// Which operators a query gets, and in what order. Their results are tested in sql-tests/optimizer/.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "planner/algebra/limits.h"
#include "planner/test_catalog.h"

namespace freshet::planner {
namespace {

using Columns = std::vector<uint32_t>;
using plan::Join;

class Optimizer : public testing::Test, protected TestCatalog {
 protected:
  void SetUp() override {
    define("CREATE TABLE a (id int PRIMARY KEY, x int, y int)");
    define("CREATE TABLE b (id int PRIMARY KEY, x int, y int)");
    define("CREATE TABLE c (x int, y bigint)");
    define("CREATE TABLE k (p smallint, q text, u int NOT NULL UNIQUE, PRIMARY KEY (q, p))");
    define("CREATE STREAM s (v int, ts timestamp, WATERMARK FOR ts AS ts)");
    define("CREATE STREAM r (v int, ts timestamp, WATERMARK FOR ts AS ts)");
  }

  /// Such as `Inner(Filter(a), b)`. Projections are left out.
  std::string shape(const Node& node) const {
    constexpr const char* kOperators[] = {"",          "Values", "Filter", "",       "Aggregate", "Hold",
                                          "Sort",      "",       "Union",  "Repeat", "With",      "Recursive",
                                          "Reference", "Expand", "Window", "TopN"};
    constexpr const char* kJoins[] = {"Inner", "Left", "Full", "Semi", "Anti", "Mark"};
    if (const auto* source = as<plan::Scan>(node)) return catalog.find(source->relation)->name;
    const std::string inputs = join(node.inputs, ", ", [&](const Node& input) { return shape(input); });
    if (as<plan::Project>(node) != nullptr) return inputs;
    const auto* op = as<Join>(node);
    const std::string name = op != nullptr ? kJoins[static_cast<size_t>(op->kind)] : kOperators[node.op.index()];
    return inputs.empty() ? name : name + "(" + inputs + ")";
  }

  std::string shape_of(const std::string& query) const { return shape(*view(query).query); }
  Join join_of(const std::string& query) const { return find<Join>(*view(query).query); }

  std::string error_code(const std::string& sql) const {
    try {
      plan(sql);
    } catch (const Error& error) {
      return std::string(error.code);
    }
    return "none";
  }
};

TEST_F(Optimizer, FiltersPassOnlyTheSidesThatAJoinKeeps) {
  const std::string join = "SELECT a.x AS ax, b.y FROM a LEFT JOIN b ON a.x = b.x ";
  EXPECT_EQ(shape_of(join + "WHERE a.y > 1"), "Left(Filter(a), b)");
  EXPECT_EQ(shape_of(join + "AND b.y > 1"), "Left(a, Filter(b))");
  EXPECT_EQ(shape_of(join + "AND a.y > 1"), "Left(a, b)");
  EXPECT_EQ(shape_of(join + "WHERE b.y IS NULL"), "Filter(Left(a, b))");
  EXPECT_EQ(shape_of("SELECT a.x FROM a FULL JOIN b ON a.x = b.x AND b.y > 1"), "Full(a, b)");
}

TEST_F(Optimizer, JoinsTakeTheCheapestKind) {
  EXPECT_EQ(shape_of("SELECT a.x FROM a LEFT JOIN b ON a.x = b.x WHERE b.y > 1 OR b.id = 2"), "Inner(a, Filter(b))");
  EXPECT_EQ(shape_of("SELECT a.x FROM a LEFT JOIN b ON a.x = b.x WHERE b.x IS NULL"), "Anti(a, b)");
  EXPECT_EQ(shape_of("SELECT a.x FROM a FULL JOIN b ON a.x = b.x WHERE b.y > 1"), "Left(Filter(b), a)");
  EXPECT_EQ(shape_of("SELECT a.x FROM a LEFT JOIN b ON a.x = b.x JOIN c ON b.y = c.x"), "Inner(Inner(a, b), c)");
  const std::string marked = "SELECT id FROM (SELECT id, x IN (SELECT x FROM b) AS found FROM a) q";
  EXPECT_EQ(shape_of(marked + " WHERE found"), "Semi(a, b)");
  EXPECT_EQ(shape_of(marked), "a");
  EXPECT_EQ(shape_of("SELECT a.y FROM a LEFT JOIN b ON a.x = b.id"), "a");
}

TEST_F(Optimizer, ConditionsImplyOthers) {
  EXPECT_EQ(shape_of("SELECT a.y FROM a, b WHERE a.x = b.x AND a.x = 1"), "Inner(Filter(a), Filter(b))");
  EXPECT_EQ(shape_of("SELECT b.y FROM a LEFT JOIN b ON a.x = b.x WHERE a.x < 5"), "Left(Filter(a), Filter(b))");
  const std::string either =
      "SELECT a.y FROM a, b WHERE (a.x = b.x AND a.y = 1) OR (a.x = b.x AND a.y = 2 AND b.y = 3)";
  EXPECT_EQ(shape_of(either), "Inner(b, Filter(a))");
  EXPECT_EQ(join_of(either).keys.size(), 1);
}

TEST_F(Optimizer, WhatMayFailStaysBehindItsGuards) {
  EXPECT_EQ(shape_of("SELECT a.y FROM a JOIN b ON a.x = b.x WHERE 1 / b.y > 0"), "Inner(a, b)");
  EXPECT_EQ(shape_of("SELECT a.y FROM a JOIN b ON a.x = b.x WHERE b.y / 2 > 0"), "Inner(a, Filter(b))");
  EXPECT_EQ(shape_of("SELECT x FROM a GROUP BY x HAVING count(*) > 1 AND 1 / x > 0"), "Filter(Aggregate(a))");
}

TEST_F(Optimizer, FindsKeysAndRanges) {
  const Join computed = join_of("SELECT a.y FROM a, c WHERE c.y = a.x AND a.y + 1 IS NOT DISTINCT FROM c.x");
  ASSERT_EQ(computed.keys.size(), 2);
  EXPECT_TRUE(!computed.keys[0].nulls_equal && computed.keys[1].nulls_equal && !computed.condition);

  // Each input's searched column has a bound on both sides.
  const Join band = join_of("SELECT s.v FROM s JOIN r ON r.ts BETWEEN s.ts AND s.ts + INTERVAL '5' MINUTE");
  for (const auto side : {&Join::Range::left, &Join::Range::right}) {
    EXPECT_TRUE(std::ranges::any_of(band.ranges, [&](const Join::Range& range) {
      return range.*side == band.ranges[0].*side && range.left_is_less != band.ranges[0].left_is_less;
    }));
  }
}

TEST_F(Optimizer, OrdersLongJoinsWithoutCrossProducts) {
  constexpr int kTables = 64;
  std::string from = "a t0";
  std::string where = "t0.y = 1";
  for (int i = 1; i < kTables; ++i) {
    from += fmt::format(", a t{}", i * 37 % kTables);
    where += fmt::format(" AND t{}.x = t{}.id", i - 1, i);
  }
  Node rows = select("SELECT t9.y FROM " + from + " WHERE " + where);
  int keyed = 0;
  bottom_up(rows, [&](const Node& node) { keyed += as<Join>(node) != nullptr && as<Join>(node)->keys.size() == 1; });
  EXPECT_EQ(keyed, kTables - 1);
  EXPECT_EQ(shape(select("SELECT a.y FROM a JOIN c ON a.id = c.x")), "Inner(c, a)");
}

TEST_F(Optimizer, FiltersPassUnionsWindowsAndSharedRows) {
  EXPECT_EQ(shape_of("SELECT x FROM (SELECT x, 1 AS n FROM a UNION ALL SELECT x, 2 FROM b) q WHERE n = 2 AND x > 0"),
            "Filter(b)");
  const std::string counted = "SELECT * FROM (SELECT x, y, count(*) OVER (PARTITION BY x) AS n FROM a) q WHERE ";
  EXPECT_EQ(shape_of(counted + "x = 1"), "Window(Filter(a))");
  EXPECT_EQ(shape_of(counted + "y = 1"), "Filter(Window(a))");
  EXPECT_EQ(shape_of("SELECT x FROM (SELECT x, rank() OVER (ORDER BY y) FROM a) q"), "a");

  const std::string with = "WITH w AS (SELECT x, sum(y) AS n FROM a GROUP BY x) ";
  EXPECT_EQ(shape_of(with + "SELECT n FROM w WHERE x = 1"), "Aggregate(Filter(a))");
  EXPECT_EQ(shape_of(with + "SELECT n FROM w WHERE x = 1 UNION ALL SELECT n FROM w WHERE x = 2"),
            "With(Aggregate(Filter(a)), Union(Filter(Reference), Filter(Reference)))");
  EXPECT_EQ(shape_of("SELECT a.x FROM a JOIN b ON a.x = b.x WHERE 1 = 2"), "Values");
}

TEST_F(Optimizer, LimitsOnNumberingBecomeTopN) {
  const std::string ranked = " FROM (SELECT x, y, row_number() OVER (PARTITION BY x ORDER BY y) AS n FROM a) q WHERE ";
  const plan::TopN page = find<plan::TopN>(*view("SELECT y, n" + ranked + "n BETWEEN 3 AND 7").query);
  EXPECT_TRUE(page.offset == 2 && page.limit == 5 && page.numbered);
  const Relation first = view("SELECT x, y" + ranked + "n = 1");
  EXPECT_FALSE(find<plan::TopN>(*first.query).numbered);
  EXPECT_EQ(first.key, Columns{0});
  EXPECT_EQ(shape(select("SELECT y" + ranked + "n < 3")), "TopN(a)");
  EXPECT_EQ(shape_of("SELECT y" + ranked + "n > 1"), "Filter(Window(a))");
}

TEST_F(Optimizer, ReadsByKeyOrIndex) {
  const auto scan_of = [&](const std::string& condition) {
    return find<plan::Scan>(select("SELECT * FROM k WHERE " + condition));
  };
  const std::vector<Expr> key = scan_of("p = 1 AND 'x' = q").key;
  ASSERT_EQ(key.size(), 2);
  EXPECT_EQ(key[1].type.id, TypeId::Int16);
  const plan::Scan range = scan_of("q = 'x' AND p > 1::smallint");
  EXPECT_TRUE(range.key.size() == 1 && range.lower && !range.lower->inclusive && !range.upper);
  EXPECT_EQ(scan_of("q = 'x' AND u = 1").index, 0);
  EXPECT_TRUE(scan_of("p = 1").key.empty() && scan_of("q = 'x' OR p = 1").key.empty());
  EXPECT_EQ(shape(select("SELECT * FROM a WHERE id BETWEEN 1 AND 2")), "a");
  EXPECT_EQ(shape(select("SELECT * FROM a WHERE id IN (1, 2)")), "Filter(Union(a, a))");
  EXPECT_EQ(shape_of("SELECT * FROM a WHERE id = 1"), "Filter(a)");
}

TEST_F(Optimizer, KeysMakeGroupingNeedless) {
  EXPECT_EQ(shape_of("SELECT DISTINCT a.id, b.y FROM a LEFT JOIN b ON a.x = b.id"), "Left(a, b)");
  EXPECT_EQ(shape_of("SELECT DISTINCT a.id, b.y FROM a LEFT JOIN b ON a.x = b.x"), "Aggregate(Left(a, b))");
  EXPECT_EQ(shape_of("SELECT DISTINCT u FROM k"), "k");
}

TEST_F(Optimizer, KnowsWhatOnlyGrows) {
  const auto only_grows = [&](const std::string& query) { return view(query).query->properties.append_only; };
  EXPECT_TRUE(only_grows("SELECT s.v FROM s JOIN r ON s.v = r.v"));
  EXPECT_TRUE(only_grows("SELECT v FROM s WHERE v IN (SELECT v FROM r) UNION SELECT v FROM r"));
  EXPECT_FALSE(only_grows("SELECT r.v FROM s LEFT JOIN r ON s.v = r.v"));
  EXPECT_FALSE(only_grows("SELECT v FROM s WHERE NOT EXISTS (SELECT FROM r WHERE r.v = s.v)"));
  EXPECT_FALSE(only_grows("SELECT rank() OVER (ORDER BY v) FROM s"));
  EXPECT_FALSE(only_grows("SELECT v FROM s ORDER BY v LIMIT 3"));
}

TEST_F(Optimizer, EventTimeWaitsForEveryInput) {
  const auto frontiers = [&](const std::string& query) {
    return join(view(query).query->properties.frontiers, "; ",
                [&](const plan::Frontier& frontier) { return expression_text(frontier.bound, {}, catalog); });
  };
  const std::string lesser = "CASE WHEN watermark(s) < watermark(r) THEN watermark(s) ELSE watermark(r) END";
  EXPECT_EQ(frontiers("SELECT ts FROM s UNION ALL SELECT ts FROM r"), lesser);
  EXPECT_EQ(frontiers("SELECT s.ts FROM s JOIN r ON s.ts = r.ts"), lesser);
  EXPECT_EQ(frontiers("SELECT s.ts FROM s JOIN r ON s.v = r.v"), "");
  EXPECT_EQ(frontiers("SELECT ts, rank() OVER (ORDER BY v) FROM s"), "");
}

TEST_F(Optimizer, PlansHaveLimits) {
  const auto chain = [](size_t length) {
    std::string sql = "WITH w0 AS (SELECT x FROM c)";
    for (size_t i = 1; i <= length; ++i)
      sql += fmt::format(", w{} AS (SELECT x FROM w{} ORDER BY x LIMIT 9)", i, i - 1);
    return sql + fmt::format(" SELECT x FROM w{}", length);
  };
  EXPECT_EQ(error_code(chain(kMaxPlanDepth / 10)), "none");
  EXPECT_EQ(error_code(chain(kMaxPlanDepth)), "54001");
}

}  // namespace
}  // namespace freshet::planner
