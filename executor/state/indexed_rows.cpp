#include "executor/state/indexed_rows.h"

#include <algorithm>

#include "executor/rows.h"
#include "executor/state/row_format.h"

namespace freshet {

const OrderedTable& IndexedRows::ordered_by(const Index* index) const {
  static const OrderedTable none;
  if (index == nullptr) return rows;
  return rows.empty() ? none : indexes.at(index->id);
}

void IndexedRows::follow(const Relation& relation) {
  for (const Index& index : relation.indexes) {
    if (!indexes.contains(index.id)) indexes[index.id] = build_index(relation, index, rows);
  }
  if (indexes.size() == relation.indexes.size()) return;
  std::erase_if(indexes,
                [&](const auto& item) { return std::ranges::count(relation.indexes, item.first, &Index::id) == 0; });
}

OrderedTable build_index(const Relation& relation, const Index& index, const OrderedTable& rows) {
  const RowFormat from(relation);
  const RowFormat to(relation, &index);
  OrderedTable built;
  RowGatherer gathered(relation.columns);
  std::vector<Shard> shards;
  std::string entry;
  const auto add = [&](const Batch& batch) {
    for (size_t row = 0; row < batch.size; ++row) {
      to.encode(entry, batch, row);
      built.add(entry, batch.weight(row), shards[row]);
    }
    shards.clear();
  };
  for (auto cursor = rows.seek({}); cursor.valid(); cursor.next()) {
    const OrderedTable::Entry stored = cursor.entry();
    if (gathered.full() || from.is_chunk(stored.key)) add(gathered.take());
    if (from.is_chunk(stored.key)) {
      Arena arena;
      const Batch batch = from.rows_of(stored.key, {}, arena);
      shards.assign(batch.size, stored.shard);
      add(batch);
    } else {
      gathered.add(from.row_of(stored.key), stored.weight);
      shards.push_back(stored.shard);
    }
  }
  add(gathered.take());
  return built;
}

}  // namespace freshet
