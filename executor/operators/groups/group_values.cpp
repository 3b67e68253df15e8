#include "executor/operators/groups/group_values.h"

#include <utility>

#include "executor/operators/partitions/sorted_row.h"
#include "executor/rows.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

bool starts_with(const OrderedTable::Cursor& cursor, std::string_view prefix) {
  return cursor.valid() && cursor.entry().key.starts_with(prefix);
}

/// The packed row at a cursor, or nothing.
std::string_view packed_at(const OrderedTable::Cursor& cursor) {
  return cursor.valid() ? SortedRow(cursor.entry().key).packed : std::string_view();
}

}  // namespace

bool has_one_spelling(Layout layout) {
  return with_layout(layout, []<class T>() { return std::is_integral_v<T> || std::is_same_v<T, String>; });
}

GroupValues::GroupValues(FlowContext& context, const codegen::EntryLayout& layout, KeptValues kept, const Schema& input,
                         bool final_only)
    : layout_(layout),
      kept_(std::move(kept)),
      staged_(kept_.accumulated && !final_only),
      has_one_spelling_(kept_.skips_nulls && has_one_spelling(input[kept_.columns[0]].type.layout())),
      rows_(context.crew),
      changes_(context.crew) {
  for (const uint32_t column : kept_.columns) schema_.push_back(input[column]);
  context.state.push_back(&rows_);
}

/// Of rows that make the same entry, the first has the weight of all. Null if every weight is 1.
const int64_t* GroupValues::weights_to_send(const Batch& batch, const EqualRows& groups, Arena& arena) const {
  if (!has_one_spelling_) return batch.weights;
  const EqualRows alike(groups, batch.columns[kept_.columns[0]], arena);
  auto* sums = arena.allocate<int64_t>(batch.size);
  std::fill_n(sums, batch.size, 0);
  for (size_t row = 0; row < batch.size; ++row) {
    int64_t& sum = sums[alike.leaders[row]];
    if (__builtin_add_overflow(sum, batch.weight(row), &sum)) return batch.weights;
  }
  return sums;
}

void GroupValues::add(Worker& worker, const Batch& batch, const EqualRows& groups) {
  const Scratch scratch(worker);
  const std::vector<uint32_t> keys = first_columns(layout_.keys.size());
  const int64_t* weights = weights_to_send(batch, groups, *scratch);
  const Batch values = batch.pick_columns(kept_.columns);
  const Column* condition = kept_.condition ? &batch.columns[*kept_.condition] : nullptr;
  std::string entry;
  for (size_t row = 0; row < batch.size; ++row) {
    const int64_t weight = weights != nullptr ? weights[row] : 1;
    if (weight == 0) continue;
    if (kept_.skips_nulls && values.columns[0].nulls[row] != 0) continue;
    if (condition != nullptr && (condition->nulls[row] != 0 || !condition->as<bool>()[row])) continue;
    entry.clear();
    append_ordered(entry, batch, row, keys);
    const size_t key_size = entry.size();
    append_sort_key(entry, batch, row, kept_.order);
    if (kept_.by_arrival) append_ordered(entry, Layout::Int64, &++arrived_);
    const size_t head_size = entry.size();
    append_packed(entry, values, row);
    seal_sorted_row(entry, key_size, head_size);
    arrivals().send(worker, shard_of(groups.hashes[row]), entry, weight);
  }
}

void GroupValues::set_extreme(const Worker& worker, codegen::Entry* group, const codegen::Cell& cell, bool greatest) {
  const std::string key = prefix(group);
  const OrderedTable& values = rows_.part(worker);
  const OrderedTable::Cursor cursor = greatest ? values.last_with_prefix(key) : values.seek(key);
  if (!starts_with(cursor, key)) return cell.set(group, nullptr);
  std::string_view packed = packed_at(cursor);
  Decimal room;  // The widest datum.
  read_packed(packed, cell.type.layout(), &room);
  cell.set(group, &room);
}

std::optional<Error> GroupValues::collect(Worker& worker, codegen::Entry* group, const codegen::Cell& cell,
                                          const plan::AggregateCall& call) {
  const Scratch scratch(worker);
  const std::string key = prefix(group);
  std::vector<std::string_view> rows;
  std::vector<int64_t> weights;
  std::string_view head;
  for (OrderedTable::Cursor cursor = rows_.part(worker).seek(key); starts_with(cursor, key); cursor.next()) {
    const SortedRow row(copy_into(*scratch, cursor.entry().key));
    if (cursor.entry().weight < 0 || (call.distinct && row.head == head)) continue;
    head = row.head;
    rows.push_back(row.packed);
    weights.push_back(call.distinct ? 1 : cursor.entry().weight);
  }

  Batch batch = Batch::allocate(schema_, rows.size(), *scratch);
  batch.weights = weights.data();
  for (size_t row = 0; row < rows.size(); ++row) read_packed(rows[row], batch, row);
  CallContext context{.arena = &*scratch};
  Decimal room;
  const Outcome outcome = call.collector->finish(context, &room, batch);
  cell.set(group, outcome == Outcome::Value ? &room : nullptr);
  return outcome == Outcome::Failed ? std::move(context.error) : std::nullopt;
}

void GroupValues::accumulate_distinct(const Worker& worker, const codegen::Entry* group,
                                      const std::function<void(const void*, int64_t)>& add) {
  const auto add_packed = [&](std::string_view packed, int64_t weight) {
    Decimal room;
    if (!packed.empty() && read_packed(packed, schema_[0].type.layout(), &room)) add(&room, weight);
  };
  const std::string key = prefix(group);
  OrderedTable& rows = rows_.part(worker);
  std::string head;
  std::string before;
  for (OrderedTable::Cursor cursor = arrivals().part(worker).seek(key); starts_with(cursor, key);) {
    if (has_one_spelling_) {
      add_packed(packed_at(cursor), cursor.entry().weight < 0 ? -1 : 1);
      cursor.next();
      continue;
    }
    head = SortedRow(cursor.entry().key).head;
    if (!staged_) {
      std::string_view last;
      for (; starts_with(cursor, head); cursor.next()) last = packed_at(cursor);
      add_packed(last, 1);
      continue;
    }
    before = packed_at(rows.last_with_prefix(head));
    for (; starts_with(cursor, head); cursor.next()) {
      rows.add(cursor.entry().key, cursor.entry().weight, cursor.entry().shard);
    }
    const OrderedTable::Cursor last = rows.last_with_prefix(head);
    const std::string_view after = packed_at(last);
    if (after == before) continue;
    add_packed(before, -1);
    add_packed(after, 1);
  }
}

/// In one pass, since each group on its own would go down the large tree in no order.
void GroupValues::begin_round(const Worker& worker) {
  if (!staged_ || !has_one_spelling_) return;
  const OrderedTable changes = std::exchange(changes_.part(worker), {});
  std::vector<int64_t> copies;
  std::vector<OrderedTable::Entry> flips;
  changes.in_blocks([&](std::span<const OrderedTable::Entry> block) {
    copies.resize(block.size());
    rows_.part(worker).add_sorted(block, copies.data());
    flips.clear();
    for (size_t i = 0; i < block.size(); ++i) {
      if (copies[i] == 0 || copies[i] == block[i].weight)
        flips.push_back({block[i].key, copies[i] == 0 ? -1 : 1, block[i].shard});
    }
    changes_.part(worker).add_sorted(flips);
  });
}

std::string ordered_key_of(const codegen::EntryLayout& layout, const codegen::Entry* group) {
  std::string key;
  for (const codegen::Cell& cell : layout.keys) append_ordered(key, cell.type.layout(), cell.get(group));
  return key;
}

}  // namespace freshet
