#include "common/ordering.h"

#include <gtest/gtest.h>

#include <vector>

namespace freshet {
namespace {

/// The groups ascend, and the values of a group are equal.
template <class T>
void expect_order(const std::vector<std::vector<T>>& groups) {
  for (size_t i = 0; i < groups.size(); ++i) {
    for (size_t j = 0; j < groups.size(); ++j) {
      for (const T& a : groups[i]) {
        for (const T& b : groups[j]) {
          EXPECT_EQ(compare(a, b) < 0, i < j) << i << " and " << j;
          EXPECT_EQ(equal(a, b), i == j) << i << " and " << j;
          if (i == j) EXPECT_EQ(hash_value(0, a), hash_value(0, b)) << i;
        }
      }
    }
  }
}

TEST(Ordering, Floats) { expect_order<double>({{-HUGE_VAL}, {-1}, {-0.0, 0.0}, {1e-320}, {HUGE_VAL}, {NAN, -NAN}}); }

TEST(Ordering, Decimals) {
  const Int128 most = power_of_ten(38) - 1;
  expect_order<Decimal>({{{-most, 0}},
                         {{-15, 1}, {-1500, 3}},
                         {{-1, 0}},
                         {{0, 0}, {0, 38}},
                         {{most, 38}},
                         {{1, 0}, {100, 2}},
                         {{most, 0}}});
}

TEST(Ordering, Intervals) {
  expect_order<Interval>({{{.months = INT32_MIN}},
                          {{}, {.days = -30, .months = 1}},
                          {{.days = 1}, {.micros = kMicrosPerDay}},
                          {{.days = 31}},
                          {{.micros = INT64_MAX}},
                          {{.months = INT32_MAX}}});
}

TEST(Ordering, Text) {
  const std::string copy = "twelve bytes and more";
  expect_order<String>({{String(), String("")},
                        {String("Z")},
                        {String("twelve bytes")},
                        {String("twelve bytes and more"), String(copy)},
                        {String("twelve bytes and most")},
                        {String("é")}});
}

TEST(Ordering, EachWorkerOwnsARunOfShards) {
  for (size_t workers = 1; workers <= kShardCount; ++workers) {
    EXPECT_EQ(owner_of(255, workers), workers - 1);
    for (size_t worker = 1; worker < workers; ++worker) {
      ASSERT_EQ(owner_of(first_shard_of(worker, workers), workers), worker);
      ASSERT_EQ(owner_of(first_shard_of(worker, workers) - 1, workers), worker - 1);
    }
  }
}

}  // namespace
}  // namespace freshet
