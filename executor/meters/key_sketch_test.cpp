#include "executor/meters/key_sketch.h"

#include <gtest/gtest.h>

namespace freshet {
namespace {

void add(KeySketch& sketch, uint64_t hash, int times = 1) {
  for (int i = 0; i < times; ++i) sketch.add(hash, 1, [&] { return std::to_string(hash); });
}

TEST(KeySketch, AKeyThatTurnsHotLateIsFoundAmongManyColdOnes) {
  KeySketch sketch(1);
  for (uint64_t cold = 100; cold < 10'100; ++cold) {
    add(sketch, cold);
    if (cold >= 5100 && cold % 10 == 0) add(sketch, 7);
  }
  const std::vector<KeySketch::Key> hot = sketch.hottest(10);
  ASSERT_EQ(hot.size(), 1U);
  EXPECT_EQ(hot[0].text, "7");
  EXPECT_EQ(hot[0].rows, 500);
  EXPECT_EQ(sketch.rows(), 10'500);
}

TEST(KeySketch, SkewIsTheBusiestOwnerOverTheMean) {
  KeySketch one(4);
  KeySketch other(4);
  add(one, 0, 100);
  EXPECT_EQ(one.skew(), std::nullopt);
  add(other, 0, 200);
  add(other, UINT64_MAX, 100);
  one.merge(other);
  EXPECT_EQ(one.skew(), 3);
  EXPECT_EQ(one.hottest(1).at(0).rows, 300);
}

TEST(KeySketch, CountsFade) {
  KeySketch sketch(1);
  const KeySketch::Instant start;
  sketch.age(start);
  add(sketch, 1, 64);
  sketch.age(start + KeySketch::kHalfLife * 2);
  add(sketch, 2, 20);
  EXPECT_EQ(sketch.hottest(2).at(0).text, "2");
  EXPECT_EQ(sketch.hottest(2).at(1).rows, 16);
  sketch.age(start + std::chrono::years(1));
  EXPECT_TRUE(sketch.hottest(2).empty());
}

}  // namespace
}  // namespace freshet
