#include "executor/relay.h"

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>

namespace freshet {
namespace {

TEST(Relay, RunsEachJobOnceAndTellsOfThemInOrder) {
  for (const size_t threads : {1, 2, 5}) {
    ThreadPool pool(threads);
    std::vector<int> runs(2000);
    Relay relay(pool);
    size_t finished = 0;
    const auto finish = [&] {
      if (finished % 7 == 3) {
        EXPECT_THROW(relay.finish_oldest(), std::runtime_error);
      } else {
        relay.finish_oldest();
      }
      EXPECT_EQ(runs[finished++], 1);
    };
    for (size_t i = 0; i < runs.size(); ++i) {
      while (relay.is_full() || relay.has_result()) finish();
      relay.add([&runs, i] {
        ++runs[i];
        if (i % 7 == 3) throw std::runtime_error("failed");
      });
    }
    while (finished < runs.size()) finish();
  }
}

TEST(Relay, NeedsNoThreadOfThePoolAndLeavesItNoJob) {
  std::atomic<bool> is_held = true;
  std::atomic<int> runs = 0;
  {
    ThreadPool pool(2);
    for (int i = 0; i < 2; ++i) pool.post([&] { is_held.wait(true); });
    {
      Relay relay(pool);
      for (int i = 0; i < 2; ++i) relay.add([&] { ++runs; });
      relay.finish_oldest();
    }
    is_held = false;
    is_held.notify_all();
  }
  EXPECT_EQ(runs, 1);
}

}  // namespace
}  // namespace freshet
