#pragma once

#include <functional>
#include <string>
#include <vector>

#include "executor/operators/join/side.h"
#include "executor/state/sharded_rows.h"

namespace freshet::join {

/// Frees the rows of a side that nothing can match any more, by going round its table a few entries for each that
/// comes. That costs less than a timer and a search for each row. The price is that such rows stay for up to one round,
/// and so take up to a third as much as the others. Nothing is stored, so a restart begins a new round.
class Sweeper {
 public:
  /// Takes entries from `begin` on and before `end` out of all tables of the side. An empty `end` is no limit.
  using Erase = std::function<void(const Worker& worker, std::string_view begin, std::string_view end)>;

  /// `column` has the time by which rows expire. One whose time is NULL never does.
  Sweeper(Crew& crew, const Side& side, uint32_t column, ShardedRows& rows, Erase erase);

  void note_changes(const Worker& worker, size_t count);

  /// Called on one thread. Does nothing unless the bound has moved or rows have come.
  void sweep(int64_t bound);

 private:
  struct alignas(kCacheLine) Share {
    std::string next;  // Where the round goes on.
    size_t owed = 0;   // Entries to look at.
  };

  /// Looks at up to `most` entries, but not past the table's end. Returns how many it saw, and how many went.
  std::pair<size_t, size_t> sweep_stretch(const Worker& worker, size_t most);
  bool has_expired(std::string_view entry) const;

  Crew& crew_;
  const Side& side_;
  uint32_t column_;
  ShardedRows& rows_;
  Erase erase_;
  std::vector<Share> shares_;
  int64_t bound_ = kTimeMinusInfinity;
  std::string ordered_bound_;
};

}  // namespace freshet::join
