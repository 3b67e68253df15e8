#include "connectors/kafka/rereader.h"

#include <algorithm>

namespace freshet::kafka {
namespace {

/// Markers leave small gaps between the stretches of a partition. Across a larger one it is quicker to fetch afresh.
constexpr int64_t kLargestGap = 10'000;

}  // namespace

Rereader::Rereader(SourceSetup& setup, size_t partitions, std::stop_token stop)
    : setup_(setup),
      stop_(std::move(stop)),
      consumer_(setup.settings, setup.group, partitions, stop_),
      pool_(setup.decoder.wants_headers()) {}

std::vector<SourceChunk> Rereader::reread(const Recipe& recipe, Arena& arena) {
  pool_.reset();
  std::vector<SourceChunk> chunks;
  for (const Stretch& stretch : recipe) {
    Records& records = pool_.lend(stretch.partition);
    read(surviving(stretch), records, arena);
    // A topic of the same name may have other records at these offsets.
    if (records.size() > 0 && records.stamps.back() == stretch.last)
      chunks.push_back(setup_.decoder.decode(records, arena));
  }
  return chunks;
}

Consumer::Range Rereader::surviving(const Stretch& stretch) const {
  const Bounds& bounds = consumer_.bounds();
  if (stretch.partition >= std::ssize(bounds.ends)) return {0, 0};
  return {std::max(stretch.first, bounds.firsts[stretch.partition]),
          std::min(stretch.last.offset + 1, bounds.ends[stretch.partition])};
}

void Rereader::read(Consumer::Range range, Records& records, Arena& arena) {
  if (range.first >= range.end) return;
  const int32_t partition = records.partition;
  const auto next = [&] { return consumer_.next(partition); };
  if (next() < 0 || next() > range.first || range.first - next() > kLargestGap) consumer_.start(partition, range.first);
  while (next() < range.end) {
    consumer_.client().persist("read", stop_, [&](int wait) {
      const Instant deadline = steady_now() + std::chrono::milliseconds(wait);
      while (!consumer_.has_news(partition) && steady_now() < deadline) consumer_.wait(deadline);
      return consumer_.has_news(partition) ? kSuccess : RD_KAFKA_RESP_ERR__TIMED_OUT;
    });
    consumer_.take(partition, range, records, arena);
  }
}

}  // namespace freshet::kafka
