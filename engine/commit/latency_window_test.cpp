#include "engine/commit/latency_window.h"

#include <gtest/gtest.h>

namespace freshet {
namespace {

using namespace std::chrono_literals;

TEST(LatencyWindow, PercentilesAreWithinFivePercent) {
  LatencyHistogram histogram;
  EXPECT_EQ(histogram.percentile(0.5), std::nullopt);
  for (int millis = 1; millis <= 1000; ++millis) histogram.add(1ms * millis);
  for (const double fraction : {0.01, 0.5, 0.95, 0.99}) {
    EXPECT_NEAR(histogram.percentile(fraction).value_or(0), fraction, fraction * 0.05);
  }
  histogram.add(0ns);
  histogram.add(1000h);
  EXPECT_GT(histogram.percentile(1), 3600);
}

TEST(LatencyWindow, ItRemembersThisMinuteAndTheLast) {
  const LatencyWindow::Instant start(100min);
  LatencyWindow window;
  window.add(1s, start);
  window.add(1ms, start + 70s);
  EXPECT_GT(window.recent(start + 119s).percentile(1), 0.9);
  EXPECT_NEAR(window.recent(start + 120s).percentile(1).value_or(0), 0.001, 0.0001);
  EXPECT_EQ(window.recent(start + 180s).percentile(1), std::nullopt);
  window.add(10us, start + 10min);
  EXPECT_NEAR(window.recent(start + 10min).percentile(1).value_or(0), 1e-5, 1e-6);
}

}  // namespace
}  // namespace freshet
