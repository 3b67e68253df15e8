#include "functions/regex/memo.h"

#include <gtest/gtest.h>

#include <random>

namespace freshet::functions {
namespace {

/// Returns how many of the answers had to be computed.
size_t ask(size_t questions, size_t patterns, size_t texts) {
  TextMemo memo;
  std::mt19937 random(1);
  size_t computed = 0;
  for (size_t i = 0; i < questions; ++i) {
    const uint64_t pattern = random() % patterns;
    const uint32_t variant = random() % 2;
    const uint64_t text = random() % texts;
    const uint64_t expected = (text * patterns + pattern) * 2 + variant;
    const auto compute = [&] {
      ++computed;
      return expected;
    };
    if (memo.answer(std::to_string(pattern), variant, std::to_string(text), compute) != expected) ADD_FAILURE() << i;
  }
  return computed;
}

TEST(TextMemo, ComputesWhatRepeatsOnce) { EXPECT_LT(ask(50'000, 3, 100), 3000); }

TEST(TextMemo, IsRightWhenTextsOrPatternsAreTooMany) {
  EXPECT_GT(ask(150'000, 1, 25'000), 40'000);
  EXPECT_GT(ask(10'000, 40, 5), 9000);
}

}  // namespace
}  // namespace freshet::functions
