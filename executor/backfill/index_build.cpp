#include "executor/backfill/index_build.h"

#include <algorithm>

#include "executor/state/row_format.h"
#include "executor/state/stored_changes.h"

namespace freshet {

size_t IndexBuild::advance(std::span<const IndexedRows> rows, const std::function<void()>& check) {
  parts_.resize(rows.size());
  const RowFormat format(*relation_, &index_);
  std::string entry;
  size_t added = 0;
  const size_t changes = for_each_change(*relation_, seen_, rows, [&](const StoredChange& change) {
    for (size_t row = 0; row < change.rows.size; ++row) {
      if (++added % Batch::kTargetRows == 0) check();
      const int64_t weight = change.rows.weight(row);
      const size_t head = format.encode(entry, change.rows, row);
      parts_[change.part].add(entry, weight, change.entry.shard);
      const auto is_null = [&](uint32_t column) { return change.rows.columns[column].nulls[row] != 0; };
      if (!index_.unique || std::ranges::any_of(index_.columns, is_null)) continue;
      const int64_t count = keys_.add(std::string_view(entry).substr(0, head), weight, 0);
      duplicates_ += (count > 1 ? 1 : 0) - (count - weight > 1 ? 1 : 0);
    }
  });
  seen_.assign(rows.begin(), rows.end());
  return changes;
}

}  // namespace freshet
