#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <optional>
#include <stop_token>

#include "common/clock.h"
#include "engine/commit/commit_meter.h"
#include "engine/commit/logged_form.h"
#include "engine/commit/silences.h"
#include "engine/subscriptions/change_feeds.h"
#include "storage/data_folder.h"

namespace freshet {

/// Gives the pieces that a recipe stands for, in a commit at `time` that is about to be applied to the state.
using Rereader = std::function<std::vector<Piece>(const LiveState& state, int64_t time, const SourceAdvance& advance)>;

/// Puts all changes in one order: decides them, logs them, runs them through the views and publishes the result.
///
/// It has no thread. A writer that finds it free takes the turn, and runs one epoch for all that are waiting, so an
/// idle commit pays no hand-over and a loaded server shares each epoch among many. Safe on any thread.
class Coordinator {
 public:
  /// A published commit, which is durable once the log has reached `position`.
  struct Receipt {
    LogPosition position = 0;
    std::vector<Notice> notices;
  };

  /// A checkpoint to write, and the files whose fate it decides.
  struct Capture {
    Checkpoint checkpoint;
    LogPosition position = 0;
    std::vector<RowFilePtr> needed;    ///< The checkpoint refers to these.
    std::vector<RowFilePtr> obsolete;  ///< Only earlier checkpoints and the records that it covers refer to these.
  };

  /// Loads the last checkpoint and replays the log.
  Coordinator(const DataFolder& folder, CheckpointStore& store, RowFiles& files, codegen::Compiler& compiler,
              ThreadPool& pool, Clock clock, Rereader reread);

  SnapshotPtr snapshot() const;
  const DataFolder& folder() const { return folder_; }
  Log& log() { return *log_; }
  ChangeFeeds& feeds() { return *feeds_; }
  CommitMeter& meter() { return meter_; }

  /// All or nothing. Throws on a conflict, a late row that is an error, a dropped relation or a full disk.
  /// With `until_synced` it also waits for the disk, which spares a writer that would do so next a second wake-up.
  Receipt commit(CommitRecord proposal, bool until_synced = false);

  /// Says that a stream's connector has read all that there is. Only for that long, or until the next call, does its
  /// quiet count as silence, so a connector that is stuck vouches for nothing.
  void vouch_for_silence(RelationId stream, std::chrono::microseconds duration);

  /// Waits until a sink's outbox has entries from `position` on, and gives it once those are durable. Gives nothing if
  /// a stop is requested. These three throw if the sink was dropped.
  std::optional<StreamState> wait_for_outbox(const Relation& sink, uint64_t position, std::stop_token stop);
  StreamStatus outbox_status(const Relation& sink) const;

  /// Frees the entries before `position`.
  void acknowledge(const Relation& sink, uint64_t position);

  /// Gives nothing, and does nothing, if the catalog is no longer at `catalog_version`.
  std::optional<Receipt> change_catalog(const Record& record, uint64_t catalog_version);

  /// Calls `work` between two epochs, while writers wait.
  void with_turn(const std::function<void(LiveState&)>& work);

  /// The clock. It never moves back, even across a restart, and stands still until the one that was given catches up.
  int64_t now();

  /// Brings views that use the clock and the watermarks of idle relations up to date. With neither, it logs nothing.
  void tick();

  /// Moves the clock forwards, ticks and expires rows.
  Receipt set_clock(int64_t time);

  /// Drops the rows of streams that their retention no longer covers.
  void expire_rows();

  /// Gives nothing if there is no record since the last one, unless told to.
  std::optional<Capture> capture(bool even_if_unchanged);

  /// How much a crash would have to replay, counting staged rows. Starts from 0 at each capture.
  uint64_t uncaptured_bytes() const { return uncaptured_bytes_; }

  /// From now on every write is refused with this cause. Readers keep the last snapshot.
  void stop_writes(const Error& cause);
  std::optional<Error> failure() const;

 private:
  class Turn;

  struct Waiter {
    CommitRecord proposal;
    bool until_synced = false;
    CommitMeter::Instant arrival;
    std::promise<Receipt> outcome;
  };

  void replay(std::string_view bytes, const Rereader& reread);
  void disown_earlier_epochs();
  void run_epoch(std::span<Waiter> waiters);
  int64_t raise_clock(int64_t time);
  CommitRecord next_tick();
  void log_expiries();
  LogPosition apply(const Record& record);
  void note_logged(LogPosition position, const Footprint& footprint);
  void publish(std::span<const Write> writes = {});
  void require_writable() const;
  Error in_doubt() const;
  std::vector<RowFilePtr> retained_files() const;

  const DataFolder& folder_;
  RowFiles& files_;
  Clock clock_;
  std::atomic<int64_t> latest_time_ = kTimeMinusInfinity;

  // For the holder of the turn.
  LiveState state_;
  LogPosition captured_ = 0;
  std::optional<Silences> silences_;
  std::map<uint64_t, RowFilePtr> recovery_files_;  // All that recovery would need after a crash.

  std::optional<Log> log_;
  std::optional<ChangeFeeds> feeds_;
  std::atomic<uint64_t> uncaptured_bytes_ = 0;
  CommitMeter meter_;

  mutable std::mutex mutex_;
  std::condition_variable turn_free_;
  uint64_t turns_requested_ = 0;
  uint64_t turns_finished_ = 0;
  std::vector<Waiter> waiting_;  // The first of them asks for a turn on behalf of all.
  std::optional<Error> failure_;
  std::map<RelationId, std::chrono::steady_clock::time_point> vouched_until_;

  mutable std::mutex published_mutex_;
  SnapshotPtr published_;
  std::condition_variable_any outboxes_filled_;
};

}  // namespace freshet
