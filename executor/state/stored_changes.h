#pragma once

// What differs between two versions of stored rows. The work grows with the leaves that the two do not share.

#include <functional>
#include <span>

#include "common/batch.h"
#include "executor/state/indexed_rows.h"

namespace freshet {

/// Calls `visit` with each entry whose weight differs, in order, with the difference as its weight.
void for_each_difference(const OrderedTable& before, const OrderedTable& after,
                         const std::function<void(const OrderedTable::Entry&)>& visit);

/// An entry of a table or view that came or went, and its weighted rows.
struct StoredChange {
  size_t part = 0;
  OrderedTable::Entry entry;
  Batch rows;
};

/// `before` may have no parts, which stands for no rows. Returns the number of entries.
size_t for_each_change(const Relation& relation, std::span<const IndexedRows> before,
                       std::span<const IndexedRows> after, const std::function<void(const StoredChange&)>& visit);

/// The net of the weighted rows that are added to it, in some first columns.
class NetRows {
 public:
  explicit NetRows(Schema columns) : columns_(std::move(columns)) {}

  /// `rows` may have more columns. Their weights are multiplied by `sign`.
  void add(const Batch& rows, int64_t sign);

  /// Gives those that go before those that come.
  void read(const std::function<void(const Batch&)>& consume) const;

 private:
  Schema columns_;
  OrderedTable rows_;
};

}  // namespace freshet
