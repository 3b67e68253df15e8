#include "executor/operators/partitions/frames.h"

#include <algorithm>

#include "common/ordering.h"

namespace freshet {
namespace {

using EdgeKind = plan::Frame::Edge::Kind;
using Exclusion = plan::Frame::Exclusion;

/// `place` moved by an edge's offset, and one further for an end, but kept from 0 to `count`.
size_t moved(size_t place, const plan::Frame::Edge& edge, bool is_end, size_t count) {
  const Int128 offset = edge.kind == EdgeKind::Preceding ? -edge.offset : edge.offset;
  return static_cast<size_t>(std::clamp<Int128>(offset + place + (is_end ? 1 : 0), 0, count));
}

}  // namespace

int compare_datums(const Column& column, const void* a, const void* b) {
  return with_layout(column.type.layout(),
                     [&]<class T>() { return compare(*static_cast<const T*>(a), *static_cast<const T*>(b)); });
}

FrameRows Frames::next() {
  start_ = locate(frame_.start, false, start_);
  end_ = locate(frame_.end, true, end_);
  const size_t end = std::max(start_, end_);
  const auto clip = [&](size_t position) { return std::clamp(position, start_, end); };
  const size_t row = row_++;
  if (frame_.exclusion == Exclusion::Nothing) return {RowSpan{start_, end}};

  const RowSpan excluded = frame_.exclusion == Exclusion::CurrentRow ? RowSpan{row, row + 1} : partition_.peers(row);
  const RowSpan kept = frame_.exclusion == Exclusion::Ties ? RowSpan{clip(row), clip(row + 1)} : RowSpan{};
  return {RowSpan{start_, clip(excluded.begin)}, kept, RowSpan{clip(excluded.end), end}};
}

size_t Frames::locate(const plan::Frame::Edge& edge, bool is_end, size_t from) const {
  if (edge.kind == EdgeKind::UnboundedPreceding) return 0;
  if (edge.kind == EdgeKind::UnboundedFollowing) return partition_.rows.size;
  if (edge.limit) return locate_value(edge, is_end, from);
  if (frame_.unit == plan::Frame::Unit::Rows) return moved(row_, edge, is_end, partition_.rows.size);
  return partition_.group_starts[moved(partition_.group_of[row_], edge, is_end, partition_.group_starts.size() - 1)];
}

size_t Frames::locate_value(const plan::Frame::Edge& edge, bool is_end, size_t from) const {
  const plan::SortKey& key = order_[0];
  const Column& values = partition_.rows.columns[key.column];
  if (values.at(row_) == nullptr) return is_end ? partition_.peers(row_).end : partition_.peers(row_).begin;

  // A limit that is NULL here has overflowed, and so lies beyond every value.
  const void* limit = partition_.rows.columns[*edge.limit].at(row_);
  const auto is_passed = [&](const void* value) {
    if (value == nullptr) return key.nulls_first;
    if (limit == nullptr) return edge.kind == EdgeKind::Following;
    const int order = compare_datums(values, value, limit);
    return order == 0 ? is_end : (order < 0) != key.descending;
  };
  while (from < partition_.rows.size && is_passed(values.at(from))) ++from;
  return from;
}

}  // namespace freshet
