#pragma once

#include <span>
#include <vector>

#include "engine/subscriptions/changes.h"

namespace freshet {

/// The epochs of one relation whose changes have yet to be worked out. Each pins a version of its rows, so once there
/// are many, a new epoch takes the place of the last and the two become one.
class Backlog {
 public:
  static constexpr size_t kMaxVersions = 4096;
  static constexpr size_t kMaxPinnedBytes = size_t{128} << 20;  ///< At worst, when the versions share nothing.

  struct Version {
    Changes changes;       ///< A stream's are complete. Others have no pieces yet.
    RelationPtr relation;  ///< Has the columns of `rows`.
    RowParts rows;
  };

  /// Adds the snapshot's epoch, whose first record is `first`. Throws 54000 if too much of a stream is waiting.
  void add(const Relation& relation, Epoch first, const Snapshot& snapshot, std::span<const Write> writes);

  /// A reader starts at `epoch`, so what comes later must not be joined to it.
  void keep_apart(Epoch epoch) { boundary_ = epoch; }

  std::vector<Version> take();

 private:
  std::vector<Version> versions_;
  size_t bytes_ = 0;  // Of the pieces in memory.
  Epoch boundary_ = 0;
};

}  // namespace freshet
