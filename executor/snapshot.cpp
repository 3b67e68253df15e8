#include "executor/snapshot.h"

#include <algorithm>

#include "executor/rows.h"
#include "executor/state/row_format.h"
#include "executor/state/sum_cursor.h"
#include "storage/row_codec.h"

namespace freshet {

const Schema& error_schema() {
  static const Schema schema{
      {"sqlstate", TypeId::Text, false}, {"message", TypeId::Text, false}, {"input", TypeId::Text, false}};
  return schema;
}

const RelationState& Snapshot::state(RelationId id) const {
  return *std::ranges::lower_bound(states_, id, {}, &Item::first)->second;
}

void Snapshot::set_state(RelationId id, RelationState state) {
  auto place = std::ranges::lower_bound(states_, id, {}, &Item::first);
  if (place == states_.end() || place->first != id) place = states_.emplace(place, id, nullptr);
  place->second = std::make_shared<const RelationState>(std::move(state));
}

void Snapshot::remove_state(RelationId id) {
  std::erase_if(states_, [&](const Item& item) { return item.first == id; });
}

bool read_pieces(const Schema& schema, std::span<const Piece> pieces, const RowRequest& request,
                 const BatchConsumer& consume) {
  Arena arena;
  return std::ranges::all_of(pieces, [&](const Piece& piece) {
    arena.reset();
    return consume(piece.read(schema, request.wanted, arena));
  });
}

bool read_rows(const Relation& relation, std::span<const OrderedTable> parts, const OrderedTable& changes,
               const RowRequest& request, const BatchConsumer& consume) {
  const RowFormat format(relation);
  std::string prefix;
  uint64_t hash = 0;
  for (const Value& value : request.key) {
    append_ordered(prefix, value.type().layout(), value.data());
    hash = value.is_null()
               ? hash_null(hash)
               : with_layout(value.type().layout(), [&]<class T>() { return hash_value(hash, value.as<T>()); });
  }
  if (!request.key.empty()) parts = parts.subspan(owner_of(shard_of(hash), parts.size()), 1);

  RowGatherer rows(relation.columns, request.wanted);
  for (const OrderedTable& part : parts) {
    SumCursor cursor(part, changes, prefix);
    while (const auto entry = cursor.next()) {
      if (entry->weight < 0) throw concurrent_update(relation);
      if (entry->weight > 0) rows.add(format.row_of(entry->key), entry->weight);
      if (rows.full() && !consume(rows.take())) return false;
    }
  }
  return rows.size() == 0 || consume(rows.take());
}

Error concurrent_update(const Relation& table) {
  return Error(sqlstate::kSerializationFailure, "could not serialize access due to concurrent update")
      .with_detail("Another transaction changed a row of \"" + table.name + "\" that this one changes.")
      .with_hint("Run the transaction again.");
}

}  // namespace freshet
