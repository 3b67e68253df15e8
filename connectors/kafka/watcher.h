#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "connectors/kafka/client.h"

namespace freshet::kafka {

/// Keeps asking the leaders where the partitions end, on a thread of its own. A consumer alone cannot tell a quiet
/// topic from an outage, and does not learn of new partitions.
class Watcher {
 public:
  struct Sighting {
    std::vector<int64_t> ends;
    Instant time;         ///< When they were last told.
    std::string trouble;  ///< Why they have not been told since, once that is clear.

    /// Whether every leader answered a moment ago.
    bool is_fresh() const;
  };

  /// `ends` were just told.
  Watcher(const Client& client, std::vector<int64_t> ends);
  ~Watcher();

  Sighting sighting() const;

  /// Asks at once. That wakes librdkafka's threads, which otherwise take up to a second to see that a partition's queue
  /// has room again.
  void hurry();

  /// Has these committed to the client's group soon, and at the latest when this ends. Failures are ignored.
  void report(std::vector<int64_t> offsets);

 private:
  void run(const std::stop_token& stop);
  void look(const std::stop_token& stop);
  void send_report();

  const Client& client_;
  mutable std::mutex mutex_;
  std::condition_variable_any hurried_;
  bool is_hurried_ = false;
  Sighting sighting_;
  std::vector<int64_t> offsets_;

  // The thread's own.
  size_t partitions_;
  Instant next_count_;
  std::vector<int64_t> reported_;
  Instant reported_at_;

  std::jthread thread_;
};

}  // namespace freshet::kafka
