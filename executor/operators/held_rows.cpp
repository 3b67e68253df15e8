#include "executor/operators/held_rows.h"

#include "storage/row_codec.h"

namespace freshet {

HeldRows::HeldRows(FlowContext& context, const Schema& schema)
    : columns_(first_columns(schema.size())), rows_(context.crew) {
  context.state.push_back(&rows_.table());
  for (size_t i = 0; i < context.crew.size(); ++i) released_.emplace_back(schema);
}

void HeldRows::hold(Worker& worker, const Batch& batch, std::optional<uint32_t> time) {
  const Scratch scratch(worker);
  const auto hashes = hash_rows(batch, columns_, *scratch);
  std::string packed;
  for (size_t row = 0; row < batch.size; ++row) {
    packed.clear();
    append_packed(packed, batch, row);
    const int64_t due = time ? batch.columns[*time].as<int64_t>()[row] : kTimeMinusInfinity;
    rows_.add(worker, shard_of(hashes[row]), due, packed, batch.weight(row));
  }
}

void HeldRows::release(int64_t bound, const std::function<void(Worker&, const Batch&)>& consume) {
  const auto flush = [&](Worker& worker) {
    if (RowGatherer& rows = released_[worker.index()]; rows.size() > 0) consume(worker, rows.take());
  };
  const auto gather = [&](Worker& worker, const OrderedTable::Entry& entry) {
    RowGatherer& rows = released_[worker.index()];
    rows.add(entry.key, entry.weight);
    if (rows.full()) flush(worker);
  };
  rows_.take_due(bound, gather, flush);
}

}  // namespace freshet
