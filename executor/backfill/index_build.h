#pragma once

#include <functional>
#include <span>

#include "catalog/catalog.h"
#include "executor/state/indexed_rows.h"

namespace freshet {

/// A new index of a table or view, made from snapshots. Each one after the first costs only what changed.
class IndexBuild {
 public:
  IndexBuild(RelationPtr relation, Index index) : relation_(std::move(relation)), index_(std::move(index)) {}

  /// Returns how many stored entries had changed. `check` is called now and then, and may throw.
  size_t advance(std::span<const IndexedRows> rows, const std::function<void()>& check = [] {});

  /// One for each part of the rows.
  const std::vector<OrderedTable>& parts() const { return parts_; }

  /// Of a unique index.
  bool has_duplicates() const { return duplicates_ > 0; }

 private:
  const RelationPtr relation_;
  const Index index_;
  std::vector<IndexedRows> seen_;
  std::vector<OrderedTable> parts_;
  OrderedTable keys_;  // Of a unique index: those without a NULL, weighted by their rows.
  int64_t duplicates_ = 0;
};

}  // namespace freshet
