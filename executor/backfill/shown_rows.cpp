#include "executor/backfill/shown_rows.h"

#include "executor/backfill/strike_shown.h"
#include "plan/timing.h"
#include "storage/row_codec.h"

namespace freshet {

ShownRows::ShownRows(FlowContext& context, const Relation& view)
    : seam_(view.seam.value()),
      frontier_(plan::find_frontier(*view.query, seam_.time)),
      first_(context.crew.first()),
      entries_(context.crew) {
  context.state.push_back(&entries_);
}

std::string ShownRows::entry_of(const Seam& seam, const Batch& batch, size_t row) {
  std::string entry;
  append_ordered(entry, Layout::Int64, batch.columns[seam.time].at(row));
  for (const Column& column : std::span(batch.columns).first(seam.width)) {
    append_packed(entry, column.type.layout(), column.at(row));
  }
  return entry;
}

Batch ShownRows::unshown(const Batch& batch, Arena& arena) {
  const std::scoped_lock lock(mutex_);
  OrderedTable& shown = entries_.part(first_);
  if (shown.empty()) return batch;
  std::vector<uint32_t> rows;
  auto* weights = arena.allocate<int64_t>(batch.size);
  for (uint32_t row = 0; row < batch.size; ++row) {
    const int64_t copies = strike_shown(shown, seam_, batch, row);
    if (copies == 0) continue;
    weights[rows.size()] = copies;
    rows.push_back(row);
  }
  Batch left = batch.pick_rows(rows, arena);
  if (batch.weights != nullptr) left.weights = weights;
  return left;
}

void ShownRows::finish(const Step& step) {
  OrderedTable& shown = entries_.part(first_);
  if (shown.empty() || frontier_ == nullptr) return;
  const int64_t bound = step.bound(*frontier_, &Progress::horizon);
  std::string first_kept;
  append_ordered(first_kept, Layout::Int64, &bound);
  const OrderedTable before = shown;
  for (auto cursor = before.seek({}); cursor.valid() && cursor.entry().key < first_kept; cursor.next()) {
    shown.add(cursor.entry().key, -cursor.entry().weight, 0);
  }
}

}  // namespace freshet
