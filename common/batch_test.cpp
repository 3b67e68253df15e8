#include "common/batch.h"

#include <gtest/gtest.h>

namespace freshet {
namespace {

TEST(Arena, PiecesAreAlignedAndStayPut) {
  Arena arena;
  std::vector<char*> pieces;
  for (size_t size = 0; size < 500; ++size) {
    pieces.push_back(arena.allocate(size));
    ASSERT_NE(pieces.back(), nullptr);
    ASSERT_EQ(reinterpret_cast<uintptr_t>(pieces.back()) % 8, 0U);
    std::memset(pieces.back(), static_cast<char>(size), size);
  }
  for (size_t size = 0; size < 500; ++size) {
    ASSERT_EQ(std::string(pieces[size], size), std::string(size, static_cast<char>(size)));
  }
}

TEST(Arena, ResetKeepsOnlyAModestAmount) {
  Arena arena;
  for (int i = 0; i < 100; ++i) arena.allocate(1000);
  const size_t reserved = arena.reserved_bytes();
  arena.reset();
  for (int i = 0; i < 100; ++i) arena.allocate(1000);
  EXPECT_EQ(arena.reserved_bytes(), reserved);
  arena.allocate(size_t{64} << 20);
  arena.reset();
  EXPECT_EQ(arena.reserved_bytes(), 0U);
}

TEST(Batch, SlicesAndPicksKeepValuesNullsAndWeights) {
  const auto row = [](int32_t number, Value text) { return std::vector{Value::of(TypeId::Int32, number), text}; };
  Arena arena;
  Batch batch = Batch::of_rows(
      {{"n", TypeId::Int32}, {"t", TypeId::Text}},
      std::vector{row(1, Value::text("short")), row(2, Value(TypeId::Text)), row(3, Value::text("longer than twelve"))},
      arena);
  EXPECT_EQ(batch.weight(2), 1);
  int64_t weights[] = {10, 20, 30};
  batch.weights = weights;

  const Batch picked = batch.slice(1, 2).pick_rows(std::vector{1U, 0U}, arena).pick_columns(std::vector{1U, 0U});
  ASSERT_EQ(picked.size, 2U);
  EXPECT_TRUE(picked.value(0, 0) == Value::text("longer than twelve"));
  EXPECT_TRUE(picked.value(1, 0).is_null());
  EXPECT_EQ(picked.value(1, 1).as<int32_t>(), 2);
  EXPECT_EQ(picked.weight(0), 30);
}

}  // namespace
}  // namespace freshet
