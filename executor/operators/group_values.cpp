#include "executor/operators/group_values.h"

#include "executor/rows.h"
#include "storage/row_codec.h"

namespace freshet {

void GroupValues::add(Worker& worker, const Batch& batch) {
  const Scratch scratch(worker);
  const std::vector<uint32_t> keys = first_columns(layout_.keys.size());
  const auto hashes = hash_rows(batch, keys, *scratch);
  const Column& values = batch.columns[column_];
  std::string entry;
  for (size_t row = 0; row < batch.size; ++row) {
    const void* value = values.at(row);
    if (value == nullptr) continue;
    entry.clear();
    append_ordered(entry, batch, row, keys);
    append_ordered(entry, values.type.layout(), value);
    append_packed(entry, values.type.layout(), value);
    rows_.add(worker, shard_of(hashes[row]), entry, batch.weight(row));
  }
}

void GroupValues::set_extreme(const Worker& worker, codegen::Entry* group, const codegen::Cell& cell, bool greatest) {
  const std::string key = prefix(group);
  const OrderedTable& values = rows_.part(worker);
  const OrderedTable::Cursor cursor = greatest ? values.last_with_prefix(key) : values.seek(key);
  if (!cursor.valid() || !cursor.entry().key.starts_with(key)) {
    cell.set(group, nullptr);
    return;
  }
  std::string_view rest = cursor.entry().key.substr(key.size());
  skip_ordered(rest, cell.type.layout());
  Decimal room;  // The widest datum.
  read_packed(rest, cell.type.layout(), &room);
  cell.set(group, &room);
}

std::string GroupValues::prefix(const codegen::Entry* group) const {
  std::string key;
  for (const codegen::Cell& cell : layout_.keys) append_ordered(key, cell.type.layout(), cell.get(group));
  return key;
}

}  // namespace freshet
