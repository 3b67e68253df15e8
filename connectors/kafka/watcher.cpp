#include "connectors/kafka/watcher.h"

#include "connectors/kafka/topic.h"

namespace freshet::kafka {
namespace {

using namespace std::chrono_literals;

constexpr auto kLookEvery = 500ms;
constexpr auto kLeastGap = 20ms;
constexpr auto kFreshFor = 3 * kLookEvery;
constexpr auto kCountEvery = 5s;

/// The same offsets are sent again, since the last commit may have failed and a group's offsets expire.
constexpr auto kRepeatReportEvery = 10s;

}  // namespace

bool Watcher::Sighting::is_fresh() const { return trouble.empty() && steady_now() - time < kFreshFor; }

Watcher::Watcher(const Client& client, std::vector<int64_t> ends)
    : client_(client),
      sighting_{std::move(ends), steady_now()},
      partitions_(sighting_.ends.size()),
      next_count_(steady_now() + kCountEvery),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Watcher::~Watcher() {
  thread_.request_stop();
  thread_.join();
  if (sighting_.is_fresh()) send_report();
}

Watcher::Sighting Watcher::sighting() const {
  const std::scoped_lock lock(mutex_);
  return sighting_;
}

void Watcher::hurry() {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(is_hurried_, true)) hurried_.notify_one();
}

void Watcher::report(std::vector<int64_t> offsets) {
  const std::scoped_lock lock(mutex_);
  offsets_ = std::move(offsets);
}

void Watcher::run(const std::stop_token& stop) {
  for (;; std::this_thread::sleep_for(kLeastGap)) {
    {
      std::unique_lock lock(mutex_);
      hurried_.wait_for(lock, stop, kLookEvery, [&] { return is_hurried_; });
      is_hurried_ = false;
    }
    if (stop.stop_requested()) return;
    try {
      look(stop);
      if (steady_now() - reported_at_ >= kLookEvery) send_report();
    } catch (...) {
      if (stop.stop_requested()) return;
      next_count_ = steady_now();  // The topic may be gone.
      const std::scoped_lock lock(mutex_);
      sighting_.trouble = current_error().message;
    }
  }
}

void Watcher::look(const std::stop_token& stop) {
  if (steady_now() >= next_count_) {
    partitions_ = count_partitions(client_, stop);
    next_count_ = steady_now() + kCountEvery;
  }
  std::vector<int64_t> ends = find_offsets(client_, partitions_, RD_KAFKA_OFFSET_END, stop);
  const std::scoped_lock lock(mutex_);
  sighting_ = {std::move(ends), steady_now()};
}

void Watcher::send_report() {
  const std::scoped_lock lock(mutex_);
  if (offsets_.empty() || (offsets_ == reported_ && steady_now() - reported_at_ < kRepeatReportEvery)) return;
  rd_kafka_commit(client_.handle(), client_.list_of(offsets_).get(), /*async=*/1);
  reported_ = offsets_;
  reported_at_ = steady_now();
}

}  // namespace freshet::kafka
