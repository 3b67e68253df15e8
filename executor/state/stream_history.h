#pragma once

#include <map>

#include "executor/state/piece.h"
#include "executor/state/state_table.h"

namespace freshet {

/// A stream's counters. Its rows are numbered from 0 as they are accepted.
struct StreamStatus {
  int64_t watermark = kTimeMinusInfinity;
  uint64_t rows_accepted = 0;
  uint64_t rows_late = 0;
  uint64_t rows_expired = 0;
  uint64_t bytes_retained = 0;
  int64_t latest_expired = kTimeMinusInfinity;  ///< No expired row has a later event time.

  void fields(auto& archive) {
    archive(watermark, rows_accepted, rows_late, rows_expired, bytes_retained, latest_expired);
  }
};

/// A stream at one moment. Copying it takes constant time, and the copy keeps its files from being deleted.
struct StreamState {
  using Files = std::map<uint64_t, RowFilePtr>;

  StreamStatus status;
  OrderedTable extents;
  std::shared_ptr<const Files> files;

  /// Of a table's versions: those that ended a key and are still its latest, in the table's RowFormat. They outlast the
  /// retention, so that an older version never brings a key back.
  OrderedTable ended_keys;

  /// The retained rows, oldest first.
  std::vector<Piece> pieces() const;
};

/// The rows that a stream retains: an index of ranges in row files.
class StreamHistory : public StateTable {
 public:
  StreamHistory(RowFiles& folder, Retention retention, StreamStatus status = {});

  const StreamState& state() const { return state_; }

  void append(const Write& write, int64_t now, int64_t first_arrival);
  void set_ended_keys(OrderedTable keys) { state_.ended_keys = std::move(keys); }

  void set_retention(Retention retention);

  /// The number of the first row that retention lets stay at `now`.
  uint64_t first_to_keep(int64_t now) const;
  void expire_before(uint64_t row);

  /// Lets go of the file that takes small writes, if all its rows have expired. The next such write then makes another.
  void release_idle_file();

  size_t size() const override { return state_.extents.size(); }
  size_t bytes() const override { return state_.extents.bytes() + state_.ended_keys.bytes(); }
  void save(StateId id, Checkpoint& checkpoint) override;
  void load(StateId id, CheckpointStore& store) override;

 private:
  void retain(const Piece& piece, int64_t now, int64_t first_arrival);
  void use_file(const RowFilePtr& file, uint64_t end_row);

  RowFiles& folder_;
  Retention retention_;
  StreamState state_;
  RowFilePtr tail_;                         // Takes the pieces that come in no file.
  std::map<uint64_t, uint64_t> file_ends_;  // For each file, the number of the row after its last.
};

}  // namespace freshet
