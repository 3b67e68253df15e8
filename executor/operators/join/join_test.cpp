#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "executor/testing.h"

namespace freshet::testing {
namespace {

using plan::Join;
using Kind = Join::Kind;

constexpr uint32_t kWidth = 3;
constexpr Kind kKinds[] = {Kind::Inner, Kind::Left, Kind::Full, Kind::Semi, Kind::Anti, Kind::Mark};

plan::Node join_node(const Join& join, const plan::Node& left, const plan::Node& right) {
  Schema schema = bigints(join.kind <= Kind::Full ? 2 * kWidth : kWidth);
  if (join.kind == Kind::Mark) schema.push_back({.type = TypeId::Bool, .nullable = false});
  return {join, {left, right}, schema};
}

plan::Node join_of_tables(const Join& join) { return join_node(join, scan(1, kWidth), scan(2, kWidth)); }

/// `left[2] / right[1] > 0`, which fails for a zero.
plan::Expr quotient_is_positive() { return call(">", call("/", column(2), column(kWidth + 1)), number(0)); }

struct Expected {
  Bag rows;
  int64_t failures = 0;
};

/// Tries every pair. A condition is quotient_is_positive().
Expected naive_join(const Join& join, const Bag& left, const Bag& right) {
  Expected expected;
  const auto match = [&](const Row& l, const Row& r, int64_t weight) {
    for (const Join::Key& key : join.keys) {
      if (l[key.left] != r[key.right] || (!l[key.left] && !key.nulls_equal)) return false;
    }
    for (const Join::Range& range : join.ranges) {
      const auto a = l[range.left];
      const auto b = r[range.right];
      if (!a || !b || (a == b ? !range.or_equal : (a < b) != range.left_is_less)) return false;
    }
    if (!join.condition) return true;
    if (!l[2] || !r[1]) return false;
    if (*r[1] == 0) expected.failures += weight;
    return *r[1] != 0 && *l[2] / *r[1] > 0;
  };
  const auto both = [](Row a, const Row& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
  };
  Bag unmatched_right = right;
  for (const auto& [l, weight] : left) {
    bool matched = false;
    for (const auto& [r, copies] : right) {
      if (!match(l, r, weight * copies)) continue;
      matched = true;
      unmatched_right.erase(r);
      if (join.kind <= Kind::Full) add(expected.rows, both(l, r), weight * copies);
    }
    if (!matched && (join.kind == Kind::Left || join.kind == Kind::Full))
      add(expected.rows, both(l, Row(kWidth)), weight);
    if (join.kind == (matched ? Kind::Semi : Kind::Anti)) add(expected.rows, l, weight);
    if (join.kind == Kind::Mark) add(expected.rows, both(l, {int64_t{matched}}), weight);
  }
  if (join.kind == Kind::Full) {
    for (const auto& [r, weight] : unmatched_right) add(expected.rows, both(Row(kWidth), r), weight);
  }
  return expected;
}

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  uint32_t below(size_t limit) { return random_() % limit; }

  Join join(Kind kind) {
    Join join{.kind = kind};
    for (uint32_t i = below(3); i > 0; --i) join.keys.push_back({below(kWidth), below(kWidth), below(3) == 0});
    for (uint32_t i = below(2) * (1 + below(3)); i > 0; --i) {
      join.ranges.push_back({below(kWidth), below(kWidth), below(2) == 0, below(2) == 0});
    }
    if (below(3) == 0) join.condition = quotient_is_positive();
    return join;
  }

  /// Changes `table`, and returns how.
  Changes change(Bag& table, bool only_inserts, size_t most = 10) {
    Changes changes;
    for (size_t i = below(most); i > 0; --i) {
      if (!only_inserts && !table.empty() && below(5) < 2) {
        const auto& [old, weight] = *std::next(table.begin(), below(table.size()));
        changes.emplace_back(old, below(2) == 0 ? -weight : -1);
      } else {
        changes.emplace_back(Row{value(), value(), value()}, below(4) == 0 ? 1 + below(1000) : 1);
      }
      add(table, changes.back().first, changes.back().second);
    }
    return changes;
  }

 private:
  /// The ordered form of 255 ends in a byte that cannot be incremented.
  std::optional<int64_t> value() { return Row{std::nullopt, -1, 0, 1, 255}[below(5)]; }

  std::mt19937 random_;
};

Changes retraction(const Bag& table) {
  Changes changes;
  for (const auto& [row, weight] : table) changes.emplace_back(row, -weight);
  return changes;
}

int64_t failure_weight(const TestView& view) {
  int64_t sum = 0;
  for (const auto& [input, weight] : view.failures) sum += weight;
  return sum;
}

TEST(ViewJoin, FollowsANaiveJoinAndEndsEmpty) {
  for (unsigned seed = 0; seed < 360; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const Join join = dice.join(kKinds[seed % 6]);
    const bool self = dice.below(4) == 0;
    TestView view(join_node(join, scan(1, kWidth), scan(self ? 1 : 2, kWidth)), seed / 6 % 2 == 0 ? 1 : 3);
    Bag left;
    Bag right;
    for (int step = 0; step < 8; ++step) {
      view.step({{1, dice.change(left, false)}, {2, dice.change(right, false)}});
      const Expected expected = naive_join(join, left, self ? left : right);
      ASSERT_EQ(view.rows, expected.rows);
      ASSERT_EQ(failure_weight(view), expected.failures);
    }
    view.step({{1, retraction(left)}, {2, retraction(right)}});
    ASSERT_TRUE(view.rows.empty());
    ASSERT_TRUE(view.failures.empty());
    ASSERT_EQ(view.stored_entries(), 0);
  }
}

TEST(ViewJoin, InsertsTakeNothingBackFromInnerAndSemiJoins) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    TestView view(join_of_tables(dice.join(seed % 2 == 0 ? Kind::Inner : Kind::Semi)), 3);
    Bag ignored;
    for (int step = 0; step < 6; ++step) {
      view.step({{1, dice.change(ignored, true)}, {2, dice.change(ignored, true)}});
      ASSERT_EQ(view.taken_back, 0) << seed;
    }
  }
}

TEST(ViewJoin, TradingOneMatchForAnotherGivesNothing) {
  for (const bool with_condition : {false, true}) {
    Join join{.kind = Kind::Anti, .keys = {{0, 0}}};
    if (with_condition) join.condition = quotient_is_positive();
    TestView view(join_of_tables(join));
    view.step({{1, {{{1, 0, 9}, 1}}}, {2, {{{1, 2, 0}, 1}}}});
    view.step({{2, {{{1, 2, 0}, -1}, {{1, 3, 0}, 1}}}});
    EXPECT_EQ(view.given, 0);
    view.step({{2, {{{1, 3, 0}, -1}}}});
    EXPECT_EQ(view.rows, (Bag{{{1, 0, 9}, 1}}));
  }
}

TEST(ViewJoin, ChangesThatCancelAndNullKeysAreNeitherJoinedNorKept) {
  TestView view(join_of_tables({.keys = {{0, 0}}}), 3);
  view.step({{1, {{{1, 0, 0}, 1}, {{std::nullopt, 0, 0}, 1}}}});
  view.step({{2, {{{1, 5, 5}, 2}, {{1, 5, 5}, -2}}}});
  EXPECT_EQ(view.given, 0);
  EXPECT_EQ(view.stored_entries(), 1);
}

TEST(ViewJoin, GivesALargeStepInBoundedBatches) {
  Changes rows;
  for (int64_t i = 0; i < 3000; ++i) rows.emplace_back(Row{i % 1000, i, 0}, 1);
  TestView view(join_of_tables({.kind = Kind::Full, .keys = {{0, 0}}}), 3);
  view.step({{1, rows}, {2, rows}});
  EXPECT_EQ(view.given, 9000);
  EXPECT_EQ(view.rows.size(), 9000);
  EXPECT_LE(view.largest_batch, Batch::kTargetRows);
}

TEST(ViewJoin, APairWithTooManyCopiesFailsUntilItHasFewer) {
  constexpr int64_t kMany = int64_t{1} << 40;
  const Row row{1, 1, 1};
  TestView view(join_of_tables({}));
  view.step({{1, {{row, kMany}}}, {2, {{row, kMany}}}});
  EXPECT_EQ(failure_weight(view), 1);
  view.step({{2, {{row, 2 - kMany}}}});
  EXPECT_TRUE(view.failures.empty());
  EXPECT_EQ(view.rows, (Bag{{Row(2 * kWidth, 1), 2 * kMany}}));
}

/// Joins of rows (key, time, time + 3) in which no change comes below the horizon of relation 1.
Join expiring_join(Kind kind, unsigned shape) {
  Join join{.kind = kind, .keys = {{0, 0}}, .right_expires = frontier(1, 1)};
  if (shape == 0) {
    join.keys.push_back({1, 1});
    join.left_expires = frontier(1, 1);
    return join;
  }
  join.ranges.push_back({1, 1, true, true});
  if (shape == 1) return join;
  join.ranges.push_back({2, 1, false, true});
  join.left_expires = frontier(2, 1);
  return join;
}

TEST(ViewJoin, ForgettingExpiredRowsChangesNoResult) {
  for (unsigned seed = 0; seed < 180; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const Join join = expiring_join(kKinds[seed % 6], seed / 6 % 3);
    TestView view(join_of_tables(join), 1 + dice.below(3));
    int64_t& horizon = view.horizons[1] = 250;
    const auto change = [&](Bag& table) {
      Changes changes;
      for (const auto& [row, weight] : table) {
        if (*row[1] >= horizon && dice.below(5) == 0) changes.emplace_back(row, -1);
      }
      for (size_t i = dice.below(4); i > 0; --i) {
        const int64_t time = horizon + dice.below(6);
        changes.emplace_back(Row{dice.below(2), time, time + 3}, 1 + dice.below(2));
      }
      for (const auto& [row, weight] : changes) add(table, row, weight);
      return changes;
    };
    Bag left;
    Bag right;
    for (int step = 0; step < 12; ++step) {
      const std::map<RelationId, Changes> changes{{1, change(left)}, {2, change(right)}};
      horizon += dice.below(3);
      view.step(changes);
      ASSERT_EQ(view.rows, naive_join(join, left, right).rows);
    }
    horizon = kTimeInfinity;
    view.step({});
    ASSERT_EQ(view.given, 0);
    ASSERT_TRUE(!join.left_expires || view.stored_entries() == 0);
  }
}

/// Inner joins of rows (key, time, time + 3), whose one side has large batches that nothing takes back.
TEST(ViewJoin, ABusySideGivesTheSameWhetherOrNotItIsIndexed) {
  for (unsigned seed = 0; seed < 18; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Join join = expiring_join(Kind::Inner, seed % 3);
    if (seed % 5 == 1) join.keys.erase(join.keys.begin());
    if (seed % 4 == 3) join.condition = quotient_is_positive();
    plan::Node node = join_of_tables(join);
    const size_t busy = seed % 3 == 1 ? 1 : seed / 3 % 2;
    node.inputs[busy].properties.append_only = true;
    TestView view(node, 1 + dice.below(2));
    int64_t& horizon = view.horizons[1] = -4;
    std::array<Bag, 2> tables;
    for (int step = 0; step < 100; ++step) {
      // Steps that only read the busy side's rows use up its credit, unless the horizon moves on.
      const bool is_burst = step < 6 || step > 95;
      std::array<Changes, 2> changes;
      const auto new_row = [&] {
        const int64_t time = horizon + dice.below(is_burst ? 8 : 1);
        return Row{dice.below(30) == 0 ? std::nullopt : std::optional<int64_t>(dice.below(12)), time, time + 3};
      };
      const size_t large = dice.below(4) == 0 ? 5 : 400;
      for (size_t i = is_burst ? large : 0; i > 0; --i) changes[busy].emplace_back(new_row(), 1);
      for (size_t i = is_burst ? dice.below(20) : 1; i > 0; --i)
        changes[1 - busy].emplace_back(new_row(), 1 + dice.below(2));
      for (const auto& [row, weight] : tables[1 - busy]) {
        if (*row[1] >= horizon && dice.below(8) == 0) changes[1 - busy].emplace_back(row, -1);
      }
      for (const size_t side : {0, 1}) {
        for (const auto& [row, weight] : changes[side]) add(tables[side], row, weight);
      }
      if (is_burst) horizon += dice.below(3);
      view.step({{1, changes[0]}, {2, changes[1]}});
      if (!is_burst && step % 16 != 0) continue;
      const Expected expected = naive_join(join, tables[0], tables[1]);
      ASSERT_EQ(view.rows, expected.rows) << step;
      ASSERT_EQ(failure_weight(view), expected.failures);
    }
    horizon = kTimeInfinity;
    view.step({});
    ASSERT_TRUE(!join.left_expires || view.stored_entries() == 0);
  }
}

TEST(ViewJoin, ABusySideIsIndexedOnlyOnceItHasBeenReadOften) {
  plan::Node node = join_of_tables(expiring_join(Kind::Inner, 1));
  node.inputs[1].properties.append_only = true;
  TestView view(node);
  view.horizons[1] = 0;
  const Changes alike(1000, {Row{1, 5, 8}, 1});  // An index keeps one entry for them all.
  view.step({{2, alike}});
  view.step({{2, alike}});
  EXPECT_EQ(view.stored_entries(), 1001);
  for (int step = 0; step < 100; ++step) {
    view.step({{1, {{{1, 5, 8}, 1}}}});
    if (step == 10) EXPECT_EQ(view.stored_entries(), 1002);
  }
  EXPECT_EQ(view.stored_entries(), 2);
  EXPECT_EQ(view.rows, (Bag{{{1, 5, 8, 1, 5, 8}, 200'000}}));
}

TEST(ViewJoin, KeepsTheSameStateOverEverNewKeys) {
  for (const unsigned shape : {0, 2}) {
    TestView view(join_of_tables(expiring_join(Kind::Full, shape)), 2);
    size_t early = 0;
    for (int64_t time = 0; time < 200; ++time) {
      view.horizons[1] = time - 2;
      const Changes rows{{{time, time, time + 3}, 1}};
      view.step({{1, rows}, {2, rows}});
      if (time == 20) early = view.stored_entries();
    }
    EXPECT_EQ(view.stored_entries(), early);
    EXPECT_EQ(view.rows.size(), 200);
  }
}

TEST(ViewJoin, ExpiredRowsTakeAThirdOfTheOthersAtMostAndGoAfterALeap) {
  constexpr int64_t kRowsInStep = 100;
  constexpr int64_t kDelay = 60;
  for (const int64_t stride : {1, 7919}) {  // Keys in the order of time, and scattered.
    TestView view(join_of_tables(expiring_join(Kind::Inner, 0)), 2);
    for (int64_t time = 0; time < 4 * kDelay; ++time) {
      view.horizons[1] = time + 1 - kDelay;
      Changes rows;
      for (int64_t i = 0; i < kRowsInStep; ++i)
        rows.push_back({{(time * kRowsInStep + i) * stride % 100'003, time, 0}, 1});
      view.step({{1, rows}, {2, rows}});
      ASSERT_EQ(view.given, kRowsInStep);
      ASSERT_GE(view.stored_entries(), 2 * kRowsInStep * std::min(time + 1, kDelay));
      ASSERT_LE(view.stored_entries(), 2 * kRowsInStep * (kDelay + 1) * 4 / 3);
    }
    view.horizons[1] = 4 * kDelay;
    view.step({});
    EXPECT_EQ(view.stored_entries(), 0);
  }
}

TEST(ViewJoin, ForgetsIdleKeysWithTheirCounts) {
  plan::Node node = join_of_tables(expiring_join(Kind::Left, 2));
  for (plan::Node& input : node.inputs) input.properties.append_only = true;
  TestView view(node, 2, /*state_ttl=*/10);
  view.horizons[1] = 0;
  const Row idle{1, 5, 8};
  const Row busy{2, 5, 8};
  view.step({{1, {{idle, 1}, {busy, 1}}}});
  view.horizons[plan::kClockId] = 9;
  view.step({{2, {{busy, 1}}}});
  view.horizons[plan::kClockId] = 10;
  view.step({});
  view.step({{2, {{idle, 1}, {busy, 1}}}});
  EXPECT_EQ(view.rows, (Bag{{{1, 5, 8, {}, {}, {}}, 1}, {{2, 5, 8, 2, 5, 8}, 2}}));
  view.horizons[plan::kClockId] = 20;
  view.step({});
  EXPECT_EQ(view.stored_entries(), 0);
}

TEST(HashJoin, AgreesWithANaiveJoin) {
  for (unsigned seed = 0; seed < 360; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const Join join = dice.join(kKinds[seed % 6]);
    Bag left;
    Bag right;
    const size_t most = dice.below(4) == 0 ? 300 : 12;  // The larger have several batches of candidates.
    dice.change(left, true, most);
    dice.change(right, true, most);
    if (join.condition) std::erase_if(right, [](const auto& item) { return item.first[1] == 0; });
    ASSERT_EQ(select(join_node(join, values(left, kWidth), values(right, kWidth))), naive_join(join, left, right).rows);
  }
}

TEST(HashJoin, ThrowsForAPairThatFails) {
  const plan::Node rows = values({{{1, 0, 1}, 1}}, kWidth);
  EXPECT_THROW(select(join_node({.condition = quotient_is_positive()}, rows, rows)), Error);
}

}  // namespace
}  // namespace freshet::testing
