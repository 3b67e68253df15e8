#pragma once

#include <memory>
#include <span>

#include "executor/time/grid/window_groups.h"

namespace freshet {

/// One worker's slices or sessions, in order of time for each key. The entries are in WindowGroups::state, and all else
/// here can be rebuilt from them. Progress is counted in marks: numbers of windows, or for sessions times.
class Timelines {
 public:
  using Entry = codegen::Entry;

  virtual ~Timelines() = default;

  /// Takes an entry that a checkpoint restored, or that was thawed. What lies before the mark `closed` has been closed.
  virtual void adopt(Entry* entry, int64_t closed) = 0;

  /// Whether it has entries with the node's keys of this one. That counts as a use of them.
  virtual bool has_key_of(const Entry* entry) = 0;

  /// Freezes all entries of that part of its keys, the coldest first.
  virtual void freeze(double part) = 0;

  /// Merges partial groups in, and unless only final rows are wanted rewrites each window that they touch once.
  virtual void absorb(std::span<Entry* const> partials, int64_t closed) = 0;

  /// Forgets what lies before a mark, after giving it if only final rows are wanted.
  virtual void close(int64_t mark) = 0;

  /// About how many keys close() would work on, counting no further than `enough`.
  virtual size_t count_due(int64_t mark, size_t enough) const = 0;
};

std::unique_ptr<Timelines> make_slice_timelines(WindowGroups& groups, Worker& worker);
std::unique_ptr<Timelines> make_session_timelines(WindowGroups& groups, Worker& worker);

}  // namespace freshet
