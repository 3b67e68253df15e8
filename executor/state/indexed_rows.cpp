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
  for (auto cursor = rows.seek({}); cursor.valid();) {
    for (shards.clear(); cursor.valid() && !gathered.full(); cursor.next()) {
      gathered.add(from.row_of(cursor.entry().key), cursor.entry().weight);
      shards.push_back(cursor.entry().shard);
    }
    const Batch batch = gathered.take();
    for (size_t row = 0; row < batch.size; ++row) {
      to.encode(entry, batch, row);
      built.add(entry, batch.weight(row), shards[row]);
    }
  }
  return built;
}

}  // namespace freshet
