#include "executor/row_expiry.h"

#include <algorithm>

namespace freshet {

RowExpiry::RowExpiry(FlowContext& context, const Relation& view)
    : retention_(view.row_retention.value()), open_(context.crew), final_(context.crew) {
  context.state.push_back(&open_.table());
  context.state.push_back(&final_.table());
  const plan::Node& query = view.query.value();
  if (query.properties.append_only) return;
  for (const plan::Frontier& frontier : query.properties.frontiers) {
    if (frontier_ == nullptr && !query.schema[frontier.column].nullable) frontier_ = &frontier;
  }
  if (frontier_ == nullptr) throw Error(sqlstate::kInternalError, "a view with a retention has no frontier");
}

void RowExpiry::note(const Worker& worker, Shard shard, std::string_view entry, const Batch& batch, size_t row) {
  const int64_t time = frontier_ != nullptr ? batch.columns[frontier_->column].as<int64_t>()[row] : kTimeMinusInfinity;
  open_.add(worker, shard, time, entry, batch.weight(row));
}

void RowExpiry::finish(const Step& step, const std::function<void(Worker&, const OrderedTable::Entry&)>& remove) {
  const int64_t now = step.clock();
  open_.take_due(frontier_ != nullptr ? step.bound(*frontier_, &Progress::horizon) : kTimeInfinity,
                 [&](const Worker& worker, const OrderedTable::Entry& entry) {
                   final_.add(worker, entry.shard, now, entry.key, entry.weight);
                 });
  final_.take_due(std::max(now, kTimeMinusInfinity + retention_) - retention_ + 1, remove);
}

}  // namespace freshet
