#include "executor/operators/join/sweeper.h"

#include <algorithm>
#include <utility>

#include "executor/operator.h"
#include "executor/operators/join/changes.h"
#include "executor/rows.h"
#include "storage/row_codec.h"

namespace freshet::join {
namespace {

constexpr size_t kEntriesForEachChange = 4;
constexpr size_t kFewestEntries = 128;

/// A sweep goes on beyond what it owes while one entry in so many goes, as after a leap of the watermark.
constexpr size_t kLeastYield = 2;

}  // namespace

Sweeper::Sweeper(Crew& crew, const Side& side, uint32_t column, ShardedRows& rows, Erase erase)
    : crew_(crew), side_(side), column_(column), rows_(rows), erase_(std::move(erase)), shares_(crew.size()) {}

void Sweeper::note_changes(const Worker& worker, size_t count) {
  shares_[worker.index()].owed += kEntriesForEachChange * count;
}

void Sweeper::sweep(int64_t bound) {
  size_t owed = 0;
  for (const Share& share : shares_) owed += share.owed;
  if (bound == kTimeMinusInfinity || (bound == bound_ && owed == 0)) return;
  bound_ = bound;
  ordered_bound_.clear();
  append_ordered(ordered_bound_, Layout::Int64, &bound);
  crew_.each(bound == kTimeInfinity ? rows_.size() : owed / kEntriesForEachChange, [&](const Worker& worker) {
    size_t due = std::max(std::exchange(shares_[worker.index()].owed, 0), kFewestEntries);
    for (size_t unseen = rows_.part(worker).size(); due > 0 && unseen > 0;) {
      const auto [seen, gone] = sweep_stretch(worker, std::min({due, unseen, Batch::kTargetRows}));
      unseen -= seen;
      due -= seen;
      if (gone * kLeastYield >= seen) due = std::max(due, kFewestEntries);
    }
  });
}

std::pair<size_t, size_t> Sweeper::sweep_stretch(const Worker& worker, size_t most) {
  std::string& next = shares_[worker.index()].next;
  Arena arena;
  std::vector<std::string_view> edges;  // Where each run of expired entries begins, and then where it ends.
  size_t seen = 0;
  size_t gone = 0;
  OrderedTable::Cursor cursor = rows_.part(worker).seek(next);
  for (; seen < most && cursor.valid(); ++seen, cursor.next()) {
    const std::string_view entry = cursor.entry().key;
    const bool expired = has_expired(entry);
    if (expired == (edges.size() % 2 == 0)) edges.push_back(copy_into(arena, entry));
    gone += expired ? 1 : 0;
  }
  next = cursor.valid() ? cursor.entry().key : std::string_view();
  cursor = {};
  if (edges.size() % 2 != 0) edges.emplace_back(next);
  for (size_t i = 0; i < edges.size(); i += 2) erase_(worker, edges[i], edges[i + 1]);
  return {seen, gone};
}

bool Sweeper::has_expired(std::string_view entry) const {
  if (side_.order == column_)
    return entry.substr(key_size_of(side_, entry)) < ordered_bound_ || bound_ == kTimeInfinity;
  const std::optional<int64_t> time = time_in(side_, row_of(side_, entry), column_);
  return time && is_complete(*time, bound_);
}

}  // namespace freshet::join
