#pragma once

#include <optional>

#include "storage/ordered_table.h"

namespace freshet {

/// Walks the sum of two ordered tables, over the entries that start with a prefix.
class SumCursor {
 public:
  SumCursor(const OrderedTable& a, const OrderedTable& b, std::string_view prefix)
      : prefix_(prefix), a_(a.seek(prefix)), b_(b.seek(prefix)) {}

  std::optional<OrderedTable::Entry> next() {
    const bool in_a = within(a_);
    const bool in_b = within(b_);
    if (!in_a && !in_b) return std::nullopt;
    const int order = in_a && in_b ? a_.entry().key.compare(b_.entry().key) : (in_a ? -1 : 1);
    OrderedTable::Entry entry = order <= 0 ? a_.entry() : b_.entry();
    if (order == 0) entry.weight += b_.entry().weight;
    if (order <= 0) a_.next();
    if (order >= 0) b_.next();
    return entry;
  }

 private:
  bool within(const OrderedTable::Cursor& cursor) const {
    return cursor.valid() && (prefix_.empty() || cursor.entry().key.starts_with(prefix_));
  }

  std::string_view prefix_;
  OrderedTable::Cursor a_;
  OrderedTable::Cursor b_;
};

}  // namespace freshet
