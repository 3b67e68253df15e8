#pragma once

#include "storage/checkpoint_store.h"

namespace freshet {

/// State that outlasts a restart. Operators keep all of theirs in a few kinds of table, and know nothing of
/// checkpoints. All calls come between epochs.
class StateTable {
 public:
  virtual ~StateTable() = default;

  /// The number of entries, of all workers.
  virtual size_t size() const = 0;

  /// Of those entries, in memory or on disk.
  virtual size_t bytes() const = 0;

  virtual void save(StateId id, Checkpoint& checkpoint) = 0;
  virtual void load(StateId id, CheckpointStore& store) = 0;
};

}  // namespace freshet
