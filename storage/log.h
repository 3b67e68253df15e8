#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "storage/disk_space.h"
#include "storage/row_file.h"

namespace freshet {

class LogEnd;
class SegmentWriter;

/// Counts the records of the log, from 1.
using LogPosition = uint64_t;

/// The input log: checksummed records in segment files. A thread of its own writes and syncs, so one sync covers all
/// records that gathered during the last one. Every method is safe on any thread.
///
/// On a full disk it *stalls*: it keeps its records, and writes them when there is room. Any other error is final.
class Log {
 public:
  static constexpr uint64_t kSegmentBytes = uint64_t{16} << 20;
  static constexpr size_t kMaxWaitingBytes = size_t{32} << 20;
  static constexpr size_t kMaxRecordBytes = UINT32_MAX;

  /// Gives `replay` each record after `checkpointed`, in order, and is then ready to append. All that was replayed is
  /// durable by then. A torn tail is dropped; other damage, or a gap, throws XX001.
  Log(const std::filesystem::path& folder, LogPosition checkpointed,
      const std::function<void(std::string_view record)>& replay, uint64_t segment_bytes = kSegmentBytes,
      DiskSpace& space = DiskSpace::unmanaged());

  /// Makes a log with no records, for a copy of the checkpoint at that position.
  static void create(const std::filesystem::path& folder, LogPosition checkpointed);

  /// Syncs what was appended.
  ~Log();

  /// Returns at once unless too much is waiting to be written. `files` hold rows that the record refers to: they are
  /// made durable before any byte of it is written. Throws if the log has failed.
  LogPosition append(std::string record, std::vector<RowFilePtr> files);

  /// The last record appended, or replayed, or else `checkpointed`.
  LogPosition end() const;

  /// Throws 58030 if the log fails or stalls before it gets there. After one failure nothing more is written.
  void wait_until_durable(LogPosition position);
  void wait_through_stalls(LogPosition position);

  bool is_stalled() const;

  /// Why it has failed, if it has.
  std::optional<Error> failure() const;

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
  void insist(const std::function<void()>& write);
  void set_trouble(std::optional<Error> trouble, bool is_final);
  void wake_sleepers();
  void start_segment(LogPosition first);

  const std::filesystem::path folder_;
  const uint64_t segment_bytes_;
  DiskSpace& space_;
  std::unique_ptr<SegmentWriter> segment_;  ///< Only the writing thread uses these two.
  std::unique_ptr<LogEnd> known_end_;

  mutable std::mutex mutex_;  ///< Guards the rest.
  std::condition_variable has_work_;
  std::condition_variable has_room_;
  std::condition_variable has_synced_;
  Group waiting_;
  std::deque<std::pair<LogPosition, std::function<void()>>> sleepers_;
  std::deque<LogPosition> segments_;  ///< The first position of each, ascending.
  LogPosition end_ = 0;
  LogPosition durable_ = 0;
  std::optional<Error> trouble_;  ///< Why it has stalled or failed.
  bool has_failed_ = false;
  bool stopping_ = false;

  std::thread writer_;
};

}  // namespace freshet
