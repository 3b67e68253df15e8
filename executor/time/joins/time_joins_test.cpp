#include <gtest/gtest.h>

#include <random>

#include "executor/testing.h"

namespace freshet::testing {
namespace {

// A left row is (key, time, value). A version is (key, time, value, arrival, ended).
constexpr uint32_t kLeftWidth = 3;
constexpr uint32_t kVersionWidth = 5;

plan::Expr left_value_is_greater() { return call(">", column(2), column(kLeftWidth + 2)); }

Row both(Row left, const Row& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

plan::TemporalJoin temporal(bool outer, bool with_condition, bool with_frontiers) {
  plan::TemporalJoin join{
      .outer = outer, .keys = {{0, 0}}, .left_time = 1, .right_time = 1, .right_arrival = 3, .right_ended = 4};
  if (with_condition) join.condition = left_value_is_greater();
  if (with_frontiers) {
    join.left_frontier = frontier(1, 1);
    join.right_frontier = frontier(1, 2);
  }
  return join;
}

plan::Node temporal_node(const plan::TemporalJoin& join, const plan::Node& left = scan(1, kLeftWidth),
                         const plan::Node& right = scan(2, kVersionWidth)) {
  plan::Node versions = project(right, {column(0), column(1), column(2), column(3), call("=", column(4), number(1))});
  versions.schema[4].type = TypeId::Bool;
  Schema schema = bigints(kLeftWidth + kVersionWidth);
  schema.back().type = TypeId::Bool;
  return {join, {left, versions}, schema};
}

Bag naive_temporal_join(const plan::TemporalJoin& join, const Bag& left, const Bag& versions) {
  Bag result;
  for (const auto& [row, weight] : left) {
    std::optional<Row> best;
    for (const auto& [version, copies] : versions) {
      if (!row[0] || !row[1] || version[0] != row[0] || version[1] > row[1]) continue;
      if (!best || std::pair(version[1], version[3]) > std::pair((*best)[1], (*best)[3])) best = version;
    }
    if (best && (*best)[4] == 0 && (!join.condition || row[2] > (*best)[2])) {
      add(result, both(row, *best), weight);
    } else if (join.outer) {
      add(result, both(row, Row(kVersionWidth)), weight);
    }
  }
  return result;
}

class History {
 public:
  explicit History(unsigned seed) : random_(seed) {}

  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

  Changes change_left(int64_t horizon) {
    Changes changes;
    for (const auto& [row, weight] : left) {
      if (row[1] >= horizon && below(6) == 0) changes.emplace_back(row, -1);
    }
    for (int64_t i = below(6); i > 0; --i) {
      changes.emplace_back(Row{or_null(below(3)), or_null(horizon + below(8)), below(4)}, 1 + below(2));
    }
    for (const auto& [row, weight] : changes) add(left, row, weight);
    return changes;
  }

  Changes add_versions(int64_t horizon) {
    Changes changes;
    for (int64_t i = below(5); i > 0; --i) {
      changes.emplace_back(Row{below(3), horizon + below(8), below(4), ++arrival_, below(5) == 0}, 1);
      add(versions, changes.back().first, 1);
    }
    return changes;
  }

  Bag left;
  Bag versions;

 private:
  std::optional<int64_t> or_null(int64_t value) { return below(12) == 0 ? std::nullopt : std::optional(value); }

  std::mt19937 random_;
  int64_t arrival_ = 0;
};

TEST(TemporalJoin, FollowsANaiveJoinAsAViewAndAsASelect) {
  for (unsigned seed = 0; seed < 160; ++seed) {
    SCOPED_TRACE(seed);
    History history(seed);
    const plan::TemporalJoin join = temporal(seed % 2 == 0, seed / 2 % 2 == 0, seed / 4 % 4 != 0);
    TestView view(temporal_node(join), 1 + history.below(3));
    view.horizons[1] = view.horizons[2] = -8;
    for (int step = 0; step < 12; ++step) {
      const std::map<RelationId, Changes> changes{{1, history.change_left(view.horizons[1])},
                                                  {2, history.add_versions(view.horizons[2])}};
      for (const RelationId id : {1, 2}) view.horizons[id] += history.below(4);
      view.step(changes);
      ASSERT_EQ(view.rows, naive_temporal_join(join, history.left, history.versions));
    }
    ASSERT_EQ(select(temporal_node(join, values(history.left, kLeftWidth), values(history.versions, kVersionWidth))),
              view.rows);
  }
}

TEST(TemporalJoin, AVersionCorrectsOnlyTheRowsThatItTakesAndEachOnce) {
  TestView view(temporal_node(temporal(false, false, false)));
  Changes rows;
  for (int64_t time = 0; time < 5000; ++time) rows.emplace_back(Row{1, time, 0}, 1);
  view.step({{1, rows}, {2, {{{1, 0, 0, 1, 0}, 1}, {{1, 110, 0, 2, 0}, 1}}}});
  EXPECT_LE(view.largest_batch, Batch::kTargetRows);
  view.step({{2, {{{1, 100, 7, 3, 0}, 1}, {{1, 105, 8, 4, 0}, 1}, {{1, 105, 9, 5, 0}, 1}}}});
  EXPECT_EQ(view.taken_back, 10);
  EXPECT_EQ(view.given, 20);
}

TEST(TemporalJoin, AVersionBehindTheHorizonLeavesFinalRowsAlone) {
  TestView view(temporal_node(temporal(false, false, true)));
  view.horizons[1] = view.horizons[2] = 20;
  view.step({{1, {{{1, 19, 0}, 1}, {{1, 20, 0}, 1}}}, {2, {{{1, 5, 50, 1, 0}, 1}}}});
  view.step({{2, {{{1, 10, 60, 2, 0}, 1}, {{1, 2, 70, 3, 0}, 1}}}});
  EXPECT_EQ(view.rows, (Bag{{{1, 19, 0, 1, 5, 50, 1, 0}, 1}, {{1, 20, 0, 1, 10, 60, 2, 0}, 1}}));
}

TEST(TemporalJoin, KeepsOnlyTheLatestVersionOfEachLivingKey) {
  TestView view(temporal_node(temporal(true, false, true)), 3);
  size_t early = 0;
  for (int64_t time = 0; time < 200; ++time) {
    view.horizons[1] = view.horizons[2] = time - 3;
    const int64_t key = 10 + time;
    view.step({{1, {{{key, time, 0}, 1}}},
               {2,
                {{{time % 2, time, 0, 3 * time, 0}, 1},
                 {{key, time, 0, 3 * time + 1, 0}, 1},
                 {{key, time + 1, 0, 3 * time + 2, 1}, 1}}}});
    if (time == 20) early = view.stored_entries();
  }
  EXPECT_EQ(view.stored_entries(), early);
  view.horizons[1] = view.horizons[2] = kTimeInfinity;
  view.step({});
  EXPECT_EQ(view.given, 0);
  EXPECT_EQ(view.stored_entries(), 2);
}

TEST(LookupJoin, JoinsEachRowToTheRightSideAsItIsAtTheEndOfItsStep) {
  for (unsigned seed = 0; seed < 80; ++seed) {
    SCOPED_TRACE(seed);
    History table(seed);
    plan::LookupJoin join{.outer = seed % 2 == 0};
    if (seed / 2 % 2 == 0) join.condition = left_value_is_greater();
    if (seed / 4 % 4 != 0) join.keys = {{0, 0}};
    TestView view({join, {scan(1, kLeftWidth), scan(2, kLeftWidth)}, bigints(2 * kLeftWidth)}, 1 + table.below(3));
    Bag expected;
    for (unsigned step = 0; step < 10; ++step) {
      const Changes events = History(1000 * seed + step).change_left(0);
      view.step({{1, events}, {2, table.change_left(0)}});
      for (const auto& [event, weight] : events) {
        bool matched = false;
        for (const auto& [row, copies] : table.left) {
          if (!join.keys.empty() && (!event[0] || event[0] != row[0])) continue;
          if (join.condition && event[2] <= row[2]) continue;
          add(expected, both(event, row), weight * copies);
          matched = true;
        }
        if (join.outer && !matched) add(expected, both(event, Row(kLeftWidth)), weight);
      }
      ASSERT_EQ(view.rows, expected);
      ASSERT_EQ(view.taken_back, 0);
      ASSERT_LE(view.stored_entries(), table.left.size());
    }
  }
}

}  // namespace
}  // namespace freshet::testing
