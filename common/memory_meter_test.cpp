#include "common/memory_meter.h"

#include <gtest/gtest.h>

#include <string>
#include <thread>
#include <vector>

#include "common/error.h"

namespace freshet {
namespace {

constexpr size_t kLimit = size_t{1} << 20;

bool has_room(size_t wanted = 0) {
  try {
    MemoryMeter::check(wanted);
    return true;
  } catch (const Error& error) {
    EXPECT_EQ(error.code, sqlstate::kOutOfMemory);
    return false;
  }
}

TEST(MemoryMeter, CountsWhatIsHeldNotWhatWasFreed) {
  const MemoryMeter meter(kLimit);
  for (int i = 0; i < 100; ++i) {
    const std::string passing(kLimit / 2, 'x');
    ASSERT_TRUE(has_room());
  }
  const std::vector<std::string> kept(kLimit / 100, std::string(100, 'x'));
  EXPECT_FALSE(has_room());
}

TEST(MemoryMeter, StaysExceededUntilItEnds) {
  {
    const MemoryMeter meter(kLimit);
    EXPECT_FALSE(has_room(kLimit + 1));
    EXPECT_FALSE(has_room());
  }
  EXPECT_TRUE(has_room(kLimit + 1));
}

TEST(MemoryMeter, LeavesOutPausesAndOtherThreads) {
  std::string paused;
  std::string elsewhere;
  const MemoryMeter meter(kLimit);
  {
    const MemoryMeter::Pause pause(meter);
    paused.resize(2 * kLimit);
  }
  std::jthread([&] { elsewhere.resize(2 * kLimit); }).join();
  EXPECT_TRUE(has_room());
  EXPECT_FALSE(has_room(2 * kLimit));
}

TEST(MemoryMeter, AnInnerOneWithNoLimitChargesTheOuter) {
  const MemoryMeter outer(kLimit);
  const MemoryMeter inner(0);
  const std::string kept(2 * kLimit, 'x');
  EXPECT_FALSE(has_room());
}

}  // namespace
}  // namespace freshet
