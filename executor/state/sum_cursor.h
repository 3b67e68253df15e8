#pragma once

#include <optional>
#include <string>

#include "storage/bytes.h"
#include "storage/ordered_table.h"

namespace freshet {

/// The byte strings from `begin` up to but not including `end`, if there is one.
struct KeyRange {
  std::string begin;
  std::optional<std::string> end;

  static KeyRange with_prefix(std::string_view prefix) {
    KeyRange range{std::string(prefix), prefix_end(prefix)};
    if (range.end->empty()) range.end.reset();
    return range;
  }
};

/// Walks the sum of two ordered tables over a range, which outlives it.
class SumCursor {
 public:
  SumCursor(const OrderedTable& a, const OrderedTable& b, const KeyRange& range)
      : end_(range.end), a_(a.seek(range.begin)), b_(b.seek(range.begin)) {}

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

  /// Gives `visit` the rest, and returns false as soon as that does.
  bool for_each(const auto& visit) {
    while (within(b_)) {
      if (!visit(*next())) return false;
    }
    for (; within(a_); a_.next()) {
      if (!visit(a_.entry())) return false;
    }
    return true;
  }

 private:
  bool within(const OrderedTable::Cursor& cursor) const {
    return cursor.valid() && (!end_ || cursor.entry().key < *end_);
  }

  const std::optional<std::string>& end_;
  OrderedTable::Cursor a_;
  OrderedTable::Cursor b_;
};

}  // namespace freshet
