#pragma once

#include <thread>

#include "engine/commit/coordinator.h"
#include "engine/database.h"

namespace freshet {

/// Ticks the clock and expires rows on one thread, and writes checkpoints on another, so that a slow checkpoint holds
/// up neither. Writers wait only while a checkpoint is captured.
class Checkpointer {
 public:
  /// Called now and then during a wait, which it ends by throwing.
  using Interrupt = std::function<void()>;

  /// The checkpoint that the store holds.
  struct Written {
    LogPosition position = 0;
    std::vector<RowFilePtr> files;  ///< All that it refers to.
  };

  /// Since the start.
  struct Statistics {
    uint64_t count = 0;
    int64_t finished_at = 0;  ///< Of the last, by system_time().
    int64_t duration_micros = 0;
  };

  Checkpointer(Coordinator& coordinator, CheckpointStore& store, RowFiles& files, const DatabaseOptions& options);

  /// Writes a last checkpoint, if there is room.
  ~Checkpointer();

  /// Returns when everything published before the call is in a durable checkpoint. Throws 53100 if that has to wait
  /// for room on the disk, and it is then written later. Any other failure stops all writes.
  void checkpoint(const Interrupt& interrupt = {});

  /// The same, and then calls `use`. No further checkpoint is written until that returns.
  void with_checkpoint(const Interrupt& interrupt, const std::function<void(const Written&)>& use);

  Statistics statistics() const;

 private:
  void watch(const std::stop_token& stop);
  bool expire_rows();
  bool note_shortage();
  void serve_requests(const std::stop_token& stop);
  bool has_room_for_held_rows() const;
  void write();

  Coordinator& coordinator_;
  CheckpointStore& store_;
  RowFiles& files_;
  const DatabaseOptions& options_;
  bool is_short_of_space_ = false;  // For the watcher.

  std::mutex store_mutex_;  // Guards the store and `written_`.
  std::optional<Written> written_;
  std::atomic<bool> wants_written_ = false;

  mutable std::mutex mutex_;  // Guards the rest.
  std::condition_variable_any changed_;
  uint64_t requested_ = 0;
  uint64_t served_ = 0;
  std::exception_ptr failure_;
  Statistics statistics_;

  std::jthread writer_;
  std::jthread watcher_;
};

}  // namespace freshet
