#pragma once

#include <atomic>
#include <deque>
#include <limits>

#include "connectors/kafka/records.h"
#include "connectors/kafka/watcher.h"

namespace freshet::kafka {

/// Fetches partitions ahead, each into a bounded queue of its own, so that the caller chooses which to read. It joins
/// no group. One thread at a time uses it.
class Consumer {
 public:
  struct Range {
    int64_t first = 0;
    int64_t end = std::numeric_limits<int64_t>::max();
  };

  /// Connects, and throws if that fails. The memory for prefetch is shared out among `sharers` partitions.
  Consumer(const Settings& settings, const std::string& group, size_t sharers, const std::stop_token& stop);
  ~Consumer();

  const Client& client() const { return client_; }
  Watcher& watcher() { return watcher_; }

  /// As they were when it connected.
  const Bounds& bounds() const { return bounds_; }

  /// Forgets what was fetched of the partition before.
  void start(int32_t partition, int64_t offset);

  /// All before this offset has been taken or passed over. It is -1 until the partition is started.
  int64_t next(int32_t partition) const { return partition < std::ssize(queues_) ? queues_[partition].next : -1; }

  /// The end that the last fetch told of, which counts the records of open transactions. Negative before the first.
  int64_t fetched_end(int32_t partition) const;

  /// Whether take() may find anything.
  bool has_news(int32_t partition) const { return queues_[partition].has_news; }

  /// Whether take() will throw.
  bool has_failed(int32_t partition) const { return queues_[partition].failure.has_value(); }

  /// Returns once some partition has got news since the last call, or else at the deadline.
  void wait(Instant deadline);

  /// Adds up to Batch::kTargetRows fetched records of the range, without waiting. Returns the last that it passed over
  /// for lying before the range. What went wrong with fetching is thrown once the records before it have been taken.
  std::optional<Stamp> take(int32_t partition, Range range, Records& records, Arena& arena);

 private:
  struct Queue {
    Consumer* owner = nullptr;
    Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> handle;  ///< Null until it is started.
    std::atomic<bool> has_news = false;
    int64_t next = -1;
    std::optional<std::string> failure;
  };
  struct Taking;

  static void on_arrival(rd_kafka_t* handle, void* queue);
  void stop_fetching(int32_t partition);

  Client client_;
  Bounds bounds_;
  Watcher watcher_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  bool has_arrived_ = false;
  std::deque<Queue> queues_;
};

}  // namespace freshet::kafka
