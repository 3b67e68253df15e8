#pragma once

#include <deque>
#include <map>

#include "engine/commit/latest_versions.h"
#include "executor/rows.h"
#include "executor/snapshot.h"

namespace freshet {

/// Turns another system's changes by key into one write. Nothing else writes to the table, so that cannot conflict.
class TableMirror {
 public:
  TableMirror(const Relation& table, const Snapshot& snapshot, RowFiles& files);

  /// Rows have the table's columns. Of a row that is to be found or removed, only the key counts.
  void put(const Batch& rows);
  std::optional<std::vector<Value>> find(const Batch& rows, size_t row);

  /// A versioned table's keys end at `time`, or if that is not known, at the watermark.
  void remove(const Batch& rows, size_t row, int64_t time);
  void clear(int64_t time);

  /// For the table, or for its stream of versions.
  std::vector<Piece> take_pieces();

 private:
  std::string key_of(const Batch& rows, size_t row) const;

  /// Unpacks the row with that key into `found_`.
  bool look_up(const Batch& rows, size_t row);
  void end_found(int64_t time);
  void add_versions(const Batch& rows, bool ended);
  void stage_versions();

  Relation table_;  // Without its indexes, which the commit sees to.
  const RelationPtr versions_;
  const IndexedRows committed_;
  int64_t watermark_ = kTimeMinusInfinity;
  Stager stager_;
  std::optional<TableChanges> plain_;
  std::optional<LatestVersions> latest_;

  /// The packed rows, by key, of a versioned table that was cleared at no known time, as for a reload. They end only if
  /// they are not put again, since an end at the watermark would hide any older version that follows it.
  std::map<std::string, std::string> cleared_;

  std::deque<std::string> unstaged_versions_;  // Packed.
  std::vector<Piece> pieces_;
  Arena arena_;
  Batch found_;
  std::string found_bytes_;
};

}  // namespace freshet
