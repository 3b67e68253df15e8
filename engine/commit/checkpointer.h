#pragma once

#include <thread>

#include "engine/commit/coordinator.h"
#include "engine/database.h"

namespace freshet {

/// Ticks the clock, expires rows and writes checkpoints, on a thread of its own. Writers wait only while a checkpoint
/// is captured.
class Checkpointer {
 public:
  Checkpointer(Coordinator& coordinator, CheckpointStore& store, const DatabaseOptions& options);

  /// Writes a last checkpoint.
  ~Checkpointer();

  /// Returns when everything published before the call is in a durable checkpoint. A failure stops all writes.
  void checkpoint();

 private:
  void watch();

  Coordinator& coordinator_;
  CheckpointStore& store_;
  const DatabaseOptions& options_;
  std::mutex one_at_a_time_;

  std::mutex mutex_;
  std::condition_variable woken_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace freshet
