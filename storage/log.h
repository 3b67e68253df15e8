#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "storage/row_file.h"

namespace freshet {

class SegmentWriter;

/// Counts the records of the log, from 1.
using LogPosition = uint64_t;

/// The input log: checksummed records in segment files. A thread of its own writes and syncs, so one sync covers all
/// records that gathered during the last one. Every method is safe on any thread.
class Log {
 public:
  static constexpr uint64_t kSegmentBytes = uint64_t{16} << 20;
  static constexpr size_t kMaxWaitingBytes = size_t{32} << 20;
  static constexpr size_t kMaxRecordBytes = UINT32_MAX;

  /// Gives `replay` each record after `checkpointed`, in order, and is then ready to append. All that was replayed is
  /// durable by then. A torn tail is dropped; other damage, or a gap, throws XX001.
  Log(const std::filesystem::path& folder, LogPosition checkpointed,
      const std::function<void(std::string_view record)>& replay, uint64_t segment_bytes = kSegmentBytes);

  /// Syncs what was appended.
  ~Log();

  /// Returns at once unless too much is waiting to be written. `files` hold rows that the record refers to: they are
  /// made durable before any byte of it is written. Throws if the log has failed.
  LogPosition append(std::string record, std::vector<RowFilePtr> files);

  /// The last record appended, or replayed, or else `checkpointed`.
  LogPosition end() const;

  /// Throws the I/O error if the log failed before it got there. After one failure nothing more is written.
  void wait_until_durable(LogPosition position);

  /// Calls `wake`, on any thread, once wait_until_durable() would no longer wait. Those that must wait come in
  /// ascending order.
  void when_settled(LogPosition position, std::function<void()> wake);

  /// Deletes the segments that hold no record after `checkpointed`.
  void trim(LogPosition checkpointed);

 private:
  /// Records that one sync covers.
  struct Group {
    std::vector<std::string> records;
    std::vector<RowFilePtr> files;
    size_t bytes = 0;
  };

  void write_until_stopped();
  void write(Group group, LogPosition last);
  void wake_sleepers();
  void start_segment(LogPosition first);

  const std::filesystem::path folder_;
  const uint64_t segment_bytes_;
  std::unique_ptr<SegmentWriter> segment_;  ///< Only the writing thread uses it.

  mutable std::mutex mutex_;  ///< Guards the rest.
  std::condition_variable has_work_;
  std::condition_variable has_room_;
  std::condition_variable has_synced_;
  Group waiting_;
  std::deque<std::pair<LogPosition, std::function<void()>>> sleepers_;
  std::deque<LogPosition> segments_;  ///< The first position of each, ascending.
  LogPosition end_ = 0;
  LogPosition durable_ = 0;
  std::exception_ptr failure_;
  bool stopping_ = false;

  std::thread writer_;
};

}  // namespace freshet
