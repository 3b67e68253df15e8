#include "executor/operators/partitions/partitions.h"

#include <algorithm>
#include <utility>

#include "executor/operators/partitions/contenders.h"
#include "plan/forgetting.h"
#include "storage/row_codec.h"

namespace freshet {

PartitionCursor::PartitionCursor(const OrderedTable& rows, OrderedTable::Cursor changes)
    : changes_(std::move(changes)) {
  enter(rows);
}

void PartitionCursor::enter(const OrderedTable& rows) {
  valid_ = changes_.valid();
  if (!valid_) return;
  key_ = SortedRow(changes_.entry().key).partition;
  shard_ = changes_.entry().shard;
  rows.seek(key_, rows_);
}

std::optional<PartitionCursor::Row> PartitionCursor::next() {
  const bool has_row = within(rows_);
  const bool has_change = within(changes_);
  if (!has_row && !has_change) return std::nullopt;
  const int order = !has_change ? -1 : !has_row ? 1 : rows_.entry().key.compare(changes_.entry().key);
  Row row;
  if (order <= 0) {
    row = {rows_.entry().key, rows_.entry().weight, rows_.entry().weight};
    rows_.next();
  }
  if (order >= 0) {
    row.entry = changes_.entry().key;
    row.after += changes_.entry().weight;
    changes_.next();
  }
  return row;
}

void PartitionCursor::read_all(std::vector<Row>& rows, Arena& arena) {
  while (const auto row = next()) rows.push_back({copy_into(arena, row->entry), row->before, row->after});
}

void PartitionCursor::next_partition(const OrderedTable& rows) {
  while (within(changes_)) changes_.next();
  enter(rows);
}

Partitions::Partitions(FlowContext& context, const plan::Node& node, std::span<const uint32_t> key,
                       std::span<const plan::SortKey> order, const std::optional<plan::Frontier>& closes,
                       std::optional<uint32_t> arrival)
    : input_(node.inputs[0].schema),
      key_(key),
      order_(order),
      closes_(closes && !context.plain_select ? &*closes : nullptr),
      arrival_(arrival),
      by_arrival_(context.plain_select && order.empty()),
      rows_(context.crew),
      changes_(context.crew) {
  context.state.push_back(&rows_);
  if (closes_ != nullptr) context.state.push_back(&closing_.emplace(context.crew).table());
  if (context.state_ttl && plan::can_forget(node)) idle_.emplace(context);
}

void Partitions::add(Worker& worker, const Batch& batch, std::optional<size_t> limit) {
  const Scratch scratch(worker);
  std::optional<std::span<const uint32_t>> chosen;
  std::span<const uint64_t> hashes;
  if (limit && *limit < batch.size && !order_.empty()) {
    const EqualRows partitions(batch, key_, *scratch);
    chosen = contenders(batch, partitions, order_, *limit, *scratch);
    hashes = partitions.hashes;
  } else {
    hashes = hash_rows(batch, key_, *scratch);
  }
  std::string entry;
  for (size_t i = 0; i < (chosen ? chosen->size() : batch.size); ++i) {
    const size_t row = chosen ? (*chosen)[i] : i;
    entry.clear();
    append_ordered(entry, batch, row, key_);
    const size_t partition_size = entry.size();
    if (idle_) idle_->touch(worker, shard_of(hashes[row]), entry);
    append_sort_key(entry, batch, row, order_);
    if (by_arrival_) append_ordered(entry, Layout::Int64, &++arrived_);
    if (arrival_) append_arrival(entry, batch.columns[*arrival_].at(row), !order_.empty() && order_[0].descending);
    const size_t head_size = entry.size();
    append_packed(entry, batch, row);
    seal_sorted_row(entry, partition_size, head_size);
    changes_.send(worker, shard_of(hashes[row]), entry, batch.weight(row));
  }
}

size_t Partitions::deliver() {
  changes_.deliver();
  return changes_.size();
}

void Partitions::for_each_changed(const Worker& worker, const std::function<void(PartitionCursor&)>& visit) {
  PartitionCursor partition(rows(worker), changes(worker).seek({}));
  for (; partition.valid(); partition.next_partition(rows(worker))) visit(partition);
}

OrderedTable Partitions::take_changes(const Worker& worker) {
  if (closing_) {
    for_each_changed(worker, [&](const PartitionCursor& partition) {
      const int64_t time = time_in(SortedRow(partition.first_change()).packed, input_, closes_->column);
      closing_->add(worker, partition.shard(), time, partition.key(), 1);
    });
  }
  return std::move(changes(worker));
}

void Partitions::apply(const Worker& worker) {
  OrderedTable changed = take_changes(worker);
  if (rows(worker).empty()) {
    rows(worker) = std::move(changed);
  } else {
    changed.in_blocks([&](auto block) { rows(worker).add_sorted(block); });
  }
}

void Partitions::expire(const Step& step, const std::function<void(Worker&, std::string_view)>& also) {
  const auto forget = [&](Worker& worker, std::string_view partition) {
    rows_.erase_prefix(worker, partition);
    also(worker, partition);
  };
  if (closing_) {
    closing_->take_due(step.bound(*closes_, &Progress::horizon),
                       [&](Worker& worker, const OrderedTable::Entry& closed) {
                         forget(worker, closed.key);
                         note_gone(worker, closed.key);
                       });
  }
  if (idle_)
    idle_->take_idle(step, [&](Worker& worker, Shard /*shard*/, std::string_view key) { forget(worker, key); });
}

void Partitions::note_gone(const Worker& worker, std::string_view partition) {
  if (idle_) idle_->forget(worker, partition);
}

void ExtendedRows::add(std::string_view row, std::string_view extension, int64_t weight) {
  if (weight == 0) return;
  rows_.add(row, weight, extension);
  if (rows_.full()) flush();
}

void ExtendedRows::flush() {
  if (rows_.size() == 0) return;
  const Batch batch = rows_.take();
  if (!next_.satisfied()) next_.push(worker_, batch);
}

}  // namespace freshet
